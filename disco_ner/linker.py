"""The public `Linker`, which gives entities their concepts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any, Self
from zlib import crc32

from disco_ner.core import DiscoError, Document, each_document, log
from disco_ner.corpus.folding import with_concepts_folded
from disco_ner.linking.composites import parts_of
from disco_ner.linking.index import Index
from disco_ner.linking.loading import Origin, load_terminology
from disco_ner.linking.names import clean
from disco_ner.step import Step
from disco_ner.storage.linker_folder import is_linker, load_linker, save_linker
from disco_ner.text.plain import Plain, plain_mentions

THRESHOLD = 0.3
_DOCUMENTS_AT_ONCE = 256

Concepts = list[dict[str, Any]]


class Linker(Step):
    """Gives entities their concepts from a terminology.

    Get one from `Linker.from_terminology`, `train_linker` or `Linker.from_pretrained`. `pipe` takes
    documents, and replaces any concepts of their entities.

    A mention gets its `top_k` best concepts, of those that score `threshold` or more and have one of the
    semantic `types`. With `split`, a mention such as "hip and knee pain" may get them for each of its
    parts.
    """

    def __init__(
        self,
        index: Index,
        history: Mapping[str, Any],
        *,
        top_k: int = 1,
        threshold: float = THRESHOLD,
        types: str | Sequence[str] | None = None,
        split: bool = False,
    ) -> None:
        if top_k < 1 or not 0 <= threshold <= 1:
            raise DiscoError("top_k must be 1 or more, and threshold from 0 to 1.")
        self._index, self._history = index, history
        self._top_k, self._threshold = top_k, threshold
        self._split, self._types = split, types
        self._filter = index.names.with_types(types) if types else None

    @classmethod
    def from_terminology(
        cls, *origins: Origin, mapping: str | Path | None = None, encoding: str | None = None, **options: Any
    ) -> Self:
        """A linker that needs no training, from terminologies and annotated corpora."""
        if saved := [
            origin for origin in origins if isinstance(origin, str | Path) and is_linker(Path(origin))
        ]:
            raise DiscoError(
                f"{saved[0]} is a saved linker, whose names are fixed. Use it alone and with "
                "no mapping (in Python, through from_pretrained)."
            )
        return cls(Index.of(*load_terminology(origins, mapping, encoding)), {}, **options)

    @classmethod
    def from_pretrained(cls, path: str | Path, *, device: str = "auto", **options: Any) -> Self:
        """Load a linker that `save_pretrained` wrote. Options are not saved, so give them again here."""
        return cls(*load_linker(Path(path), device), **options)

    def with_options(self, **options: Any) -> Self:
        """The same linker with some options changed."""
        own: dict[str, Any] = {
            "top_k": self._top_k,
            "threshold": self._threshold,
            "types": self._types,
            "split": self._split,
        }
        return type(self)(self._index, self._history, **(own | options))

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
        words = Plain.of(mention).text
        return self._link_all({words})[words]

    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]:
        while batch := list(islice(documents, _DOCUMENTS_AT_ONCE)):
            mentions = [plain_mentions(document) for document in batch]
            found = self._link_all({words for pairs in mentions for _, words in pairs})
            for document, pairs in zip(batch, mentions, strict=True):
                new = [replace(e, concepts=[dict(c) for c in found[words]]) for e, words in pairs]
                tally.update(entities=len(new), unlinked=sum(not entity.concepts for entity in new))
                tally.update(relinked=sum(bool(entity.concept_ids) for entity in document.entities))
                tally.update(unannotated=not document.annotated)
                yield replace(document, entities=new)

    def _report(self, tally: Counter[str]) -> None:
        if tally["unannotated"] and not tally["entities"]:
            log.warning("There were no entities to link. predict --terminology finds them first.")
        elif tally["unlinked"]:
            missed = f"{tally['unlinked']:,} of the {tally['entities']:,} entities"
            log.info("%s have no concept that scores %s or more.", missed, self._threshold)
        if replaced := tally["relinked"]:
            log.warning("%s entities had concepts already, which the output does not keep.", f"{replaced:,}")

    def _identity(self) -> object:
        names, dense = self._index.names, self._index.dense
        words = (crc32(ascii(list(part)).encode()) for part in (names.texts, names.ids, names.titles))
        arrays: list[Any] = [names.starts, names.owners, *([self._filter.concepts] if self._filter else [])]
        arrays += [dense.vectors.cpu().numpy()] if dense else []
        return *words, *map(crc32, arrays), self._top_k, float(self._threshold), self._split

    def _on_gpu(self) -> bool:
        return self._index.dense is not None and self._index.dense.vectors.is_cuda

    def _link_all(self, mentions: set[str]) -> dict[str, Concepts]:
        parts = {mention: parts_of(mention) if self._split else [] for mention in mentions}
        texts = sorted({clean(text) for mention, own in parts.items() for text in (mention, *own)} - {""})
        ranked: dict[str, Concepts] = {"": []}
        for text, scores in zip(texts, self._index.scores(texts), strict=True):
            best = self._index.names.best_concepts(scores, self._top_k, self._threshold, self._filter)
            ranked[text] = [self._described(*one, rank) for rank, one in enumerate(best, 1)]

        def likeness(text: str) -> float:
            return max((concept["score"] for concept in ranked[clean(text)]), default=0)

        found = {}
        for mention, own in parts.items():
            found[mention] = ranked[clean(mention)]
            firsts = {concept["id"] for part in own for concept in ranked[clean(part)][:1]}
            if len(firsts) > 1 and mean(map(likeness, own)) > likeness(mention):
                found[mention] = [
                    c | {"part": n} for n, part in enumerate(own, 1) for c in ranked[clean(part)]
                ]
        return found

    def _described(self, concept: int, score: float, rank: int) -> dict[str, Any]:
        names = self._index.names
        title = {"name": names.titles[concept]} if names.titles[concept] else {}
        ranking = {"rank": rank} if self._top_k > 1 else {}
        return {"id": names.ids[concept], **title, "score": round(score, 4), **ranking}


def linker_at(
    paths: Sequence[Path], mapping: Path | None, device: str, encoding: str | None, **options: Any
) -> Linker:
    """What --terminology means: a saved linker, or else terminologies to make one from."""
    if len(paths) == 1 and is_linker(paths[0]) and not mapping:
        return Linker.from_pretrained(paths[0], device=device, **options)
    return Linker.from_terminology(*paths, mapping=mapping, encoding=encoding, **options)
