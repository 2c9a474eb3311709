"""The public `Linker`, which gives entities their concepts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from threading import Lock
from typing import TYPE_CHECKING, Any, Self
from zlib import crc32

from disco_ner.core import DiscoError, Document, each_document, log
from disco_ner.corpus.folding import with_concepts_folded
from disco_ner.corpus.subsets import in_groups
from disco_ner.linking.composites import parts_of
from disco_ner.linking.encoder import encoder
from disco_ner.linking.loading import Origin
from disco_ner.linking.names import Match, clean
from disco_ner.linking.note_senses import NoteSenses
from disco_ner.linking.reading import key_in
from disco_ner.linking.search import Search
from disco_ner.linking.terminology import NO_CODE
from disco_ner.step import CHARACTERS_AT_ONCE, Step
from disco_ner.storage.linker_cache import cached_search
from disco_ner.storage.linker_folder import is_linker, load_linker, save_linker
from disco_ner.text.plain import Plain

if TYPE_CHECKING:
    from disco_ner.linking.index import Index

THRESHOLD = 0.3
"""The default cut on the score, for a linker that gives no probabilities."""
_WORDINGS_KEPT = 50_000
_LOCK = Lock()  # threads may share a linker, which remembers what it has met

Concepts = list[dict[str, Any]]
Reading = tuple[str, ...]
"""What is looked up for a mention: its key, and then those of any parts."""


class Linker(Step):
    """Gives entities their concepts from a terminology.

    Get one from `Linker.from_terminology`, `train_linker` or `Linker.from_pretrained`. `pipe` takes
    documents, and replaces any concepts of their entities.

    A mention gets its `top_k` best concepts, of those that have one of the semantic `types` and a probability
    of `min_probability` or more. A `threshold` cuts on their scores, in place of the default cut on
    probability. With `split`, a mention such as "hip and knee pain" may get concepts for each of its parts.
    """

    def __init__(
        self,
        index: "Search | Index",
        history: Mapping[str, Any],
        *,
        top_k: int = 1,
        threshold: float | None = None,
        types: str | Sequence[str] | None = None,
        split: bool = False,
        min_probability: float | None = None,
    ) -> None:
        if top_k < 1 or not all(0 <= (cut or 0) <= 1 for cut in (threshold, min_probability)):
            raise DiscoError("top_k must be 1 or more, and threshold and min_probability from 0 to 1.")
        if min_probability is not None and not index.calibrated:
            raise DiscoError("This saved linker gives no probabilities. Use --threshold, or make it again.")
        self._index, self._history, self._top_k, self._split = index, history, top_k, split
        self._options: dict[str, Any] = {
            "top_k": top_k,
            "threshold": threshold,
            "types": types,
            "split": split,
        }
        self._options["min_probability"] = min_probability
        self._threshold = THRESHOLD if threshold is None and not index.calibrated else threshold
        self._default_cut = min_probability is None and self._threshold is None
        self._min_probability = index.least_probability if self._default_cut else min_probability
        self._filter = index.names.with_types(types) if types else None
        self._known: dict[str, Concepts] = {"": []}

    @classmethod
    def from_terminology(
        cls,
        *origins: Origin,
        mapping: str | Path | None = None,
        encoding: str | None = None,
        under: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Self:
        """A linker that needs no training, from "icd10cm", "hpo", terminologies' files and annotated corpora.

        `under` keeps only the concepts at or below some ids.
        """
        if saved := [
            origin for origin in origins if isinstance(origin, str | Path) and is_linker(Path(origin))
        ]:
            raise DiscoError(
                f"{saved[0]} is a saved linker, whose names are fixed. Use it alone and with "
                "no --mapping or --under (in Python, through from_pretrained)."
            )
        listed = [under] if isinstance(under, str) else under or ()
        roots = [id.strip() for ids in listed for id in ids.split(",")]
        return cls(cached_search(origins, mapping, encoding, roots), {}, **options)

    @classmethod
    def from_pretrained(cls, path: str | Path, *, device: str = "auto", **options: Any) -> Self:
        """Load a linker that `save_pretrained` wrote. Options are not saved, so give them again here."""
        return cls(*load_linker(Path(path), device), **options)

    def with_options(self, **options: Any) -> Self:
        """The same linker with some options changed."""
        return type(self)(self._index, self._history, **{**self._options, **options})

    def fold(self, documents: Iterable[Document] | Document) -> Iterator[Document]:
        """The documents with their concepts folded by the linker's mapping, as gold must be for scoring."""
        return with_concepts_folded(each_document(documents), self._index.folds)

    def save_pretrained(self, path: str | Path) -> None:
        save_linker(self._index, self._history, Path(path))

    @property
    def history(self) -> Mapping[str, Any]:
        """How the linker was trained, if it was."""
        return self._history

    def link(self, mention: str) -> Concepts:
        """The concepts of one mention, best first."""
        if not isinstance(mention, str):
            raise DiscoError("link takes one mention as a string. For documents, use pipe.")
        reading = self._reading(NoteSenses("", ()), Plain.of(mention).text)
        return [dict(concept) for concept in self._link_all({reading})[reading]]

    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]:
        for group in in_groups(documents, CHARACTERS_AT_ONCE["cpu"]):
            readings = list(map(self._readings, group))
            found = self._link_all({reading for own in readings for reading in own})
            for document, own in zip(group, readings, strict=True):
                pairs = zip(document.entities, own, strict=True)
                new = [entity._with(concepts=tuple(map(dict, found[reading]))) for entity, reading in pairs]
                tally.update(entities=len(new), unlinked=sum(not entity.concepts for entity in new))
                tally.update(relinked=sum(bool(entity.concept_ids) for entity in document.entities))
                tally.update(unannotated=not document.annotated)
                yield document._with(new, annotated=document.annotated)

    def _report(self, tally: Counter[str]) -> None:
        if tally["unannotated"] and not tally["entities"]:
            log.warning("There were no entities to link. predict --terminology finds them first.")
        elif tally["unlinked"]:
            missed = f"{tally['unlinked']:,} of the {tally['entities']:,} entities"
            cuts = {"scores": self._threshold, "has a probability of": self._min_probability}
            wanted = " and ".join(f"{verb} {cut} or more" for verb, cut in cuts.items() if cut is not None)
            log.info("%s have no concept that %s.", missed, wanted)
        if replaced := tally["relinked"]:
            log.warning("%s entities had concepts already, which the output does not keep.", f"{replaced:,}")

    def _identity(self) -> Mapping[str, object]:
        index, names = self._index, self._index.names
        words = (crc32(ascii(list(part)).encode()) for part in (names.texts, names.ids, names.titles))
        arrays: list[Any] = [names.starts, names.owners, names.votes]
        more: list[object] = [crc32(ascii(index.details).encode())]
        if isinstance(index, Search):
            arrays.append(index.parents)
            more.append(encoder().checksum)
        elif index.dense:
            arrays.append(index.dense.vectors.cpu().numpy())
        cuts = float(self._threshold or 0), float(self._min_probability or 0)
        return {
            "terminology": [*words, *map(crc32, arrays), *more],
            "linking option": [self._top_k, *cuts, self._split, self._options["types"] or None],
        }

    def _on_gpu(self) -> bool:
        index = self._index
        return not isinstance(index, Search) and index.dense is not None and index.dense.vectors.is_cuda

    def _readings(self, document: Document) -> list[Reading]:
        plain = Plain.of(document.text if document.entities else "")
        note = NoteSenses(plain.text, self._index.names.numbers if self._index.calibrated else ())
        return [self._reading(note, plain.quote(entity.fragments)) for entity in document.entities]

    def _reading(self, note: NoteSenses, mention: str) -> Reading:
        texts = (mention, *parts_of(mention)) if self._split else (mention,)
        if not self._index.calibrated:  # as it was when it was saved
            return tuple(map(clean, texts))
        shouted = {word.lower(): word for word in re.findall(r"\b[A-Z]+\b", mention)} if texts[1:] else {}
        parts = (" ".join(shouted.get(word, word) for word in part.split()) for part in texts[1:])
        return tuple(key_in(note, text, self._index.names) for text in (mention, *parts))

    def _link_all(self, readings: set[Reading]) -> dict[Reading, Concepts]:
        with _LOCK:
            if len(self._known) > _WORDINGS_KEPT:
                self._known = {"": []}
            ranked = self._known
            keys = sorted({key for reading in readings for key in reading if key not in ranked})
            for key, matches in zip(keys, self._index.matches(keys, self._top_k, self._filter), strict=True):
                ranked[key] = self._described(matches)

        def likeness(key: str) -> float:
            return max((concept["score"] for concept in ranked[key]), default=0)

        found = {}
        for reading in readings:
            whole, *parts = reading
            found[reading] = ranked[whole]
            firsts = {concept["id"] for part in parts for concept in ranked[part][:1]}
            if len(firsts) > 1 and mean(map(likeness, parts)) > likeness(whole):
                found[reading] = [c | {"part": n} for n, part in enumerate(parts, 1) for c in ranked[part]]
        return found

    def _described(self, matches: Sequence[Match]) -> Concepts:
        """Those that pass the cuts, as the output has them."""
        names, details, concepts = self._index.names, self._index.details, Concepts()
        for number, score, probability in matches:
            if names.ids[number] == NO_CODE or len(concepts) == self._top_k:
                break
            chance = {} if probability is None else {"probability": round(probability, 3)}
            sure = chance.get("probability", 0) >= (self._min_probability or 0)
            runner_up = self._default_cut and bool(concepts) and score >= THRESHOLD
            if (sure or runner_up) and (score := round(score, 4)) >= (self._threshold or 0):
                title = {"name": names.titles[number]} if names.titles[number] else {}
                rank = {"rank": len(concepts) + 1} if self._top_k > 1 else {}
                further = details[number] if details else {}
                concepts.append(
                    {"id": names.ids[number], **title, "score": score, **rank, **chance, **further}
                )
        return concepts


def suggestions(linker: Linker, query: str, count: int = 9) -> Concepts:
    """For a person to pick from: the concepts whose ids begin as the query does, and then those like it."""
    index, start = linker._index, query.strip().replace(".", "").upper()
    ids = enumerate(index.names.ids) if any(map(str.isdigit, start)) else ()
    matches = [Match(at, 1, None) for at, id in ids if id.replace(".", "").upper().startswith(start)][:count]
    keys = [
        key for key in dict.fromkeys([*linker._reading(NoteSenses("", ()), query)[:1], clean(query)]) if key
    ]
    matches += (match for own in index.matches(keys, count, linker._filter) for match in own)
    wanted = [match for match in matches if index.names.ids[match.concept] != NO_CODE]
    concepts = Linker(index, {}, top_k=len(wanted) + 1, threshold=0)._described(wanted)
    distinct = {
        c["id"]: {n: v for n, v in c.items() if n not in ("score", "probability", "rank")} for c in concepts
    }
    return list(distinct.values())[:count]


def linker_at(
    paths: Sequence[Path], mapping: Path | None, device: str, encoding: str | None, **options: Any
) -> Linker:
    """What --terminology means: a saved linker, or else terminologies to make one from."""
    if len(paths) == 1 and is_linker(paths[0]) and not mapping and not options.get("under"):
        return Linker.from_pretrained(paths[0], device=device, **options)
    return Linker.from_terminology(*paths, mapping=mapping, encoding=encoding, **options)
