"""The spaCy component "disco_ner". spaCy finds this module through an entry point."""

import multiprocessing
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import disco_ner
from disco_ner.core import DiscoError, Entity, import_extra

if import_extra("spacy", "spacy", "The spaCy component"):
    import srsly
    from spacy.language import Language
    from spacy.tokens import Doc, Span, SpanGroup


_DEFAULTS = {
    "model": None,
    "threshold": None,
    "device": "cpu",
    "spans_key": "disco_ner",
    "terminology": None,
    "qualifier": None,
}


class _Groups(list[SpanGroup]):
    """A list of span groups that keeps their Doc alive, since a span group does not."""

    def __init__(self, doc: Doc, keys: Iterable[str]) -> None:
        super().__init__(doc.spans[key] for key in keys)
        self._doc = doc


def entities(doc: Doc, spans_key: str = "disco_ner") -> list[SpanGroup]:
    """Each entity as the group of its fragments, with `label`, `text`, `score` and `fragments` in `attrs`.

    `attrs` also has its `attributes` and `attribute_probabilities`, and with a terminology its `concepts`.
    """
    if spans_key not in doc.spans or "entities" not in doc.spans[spans_key].attrs:
        raise DiscoError(
            f"This Doc has no entities under {spans_key!r}. Run the component, and store Docs with DocBin."
        )
    return _Groups(doc, doc.spans[spans_key].attrs["entities"])


@Language.factory("disco_ner", default_config=_DEFAULTS, assigns=["doc.spans"])
class DiscoComponent:
    """Puts a text's entities in `doc.spans`.

    With KEY for `spans_key`, entity N is the span group "KEY/N", and the group "KEY" has each distinct
    fragment.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str | None,
        threshold: float | None,
        device: str,
        spans_key: str,
        terminology: str | None,
        qualifier: str | None,
    ) -> None:
        self._model, self._device, self._key, self._terminology = model, device, spans_key, terminology
        self._borrowed = qualifier
        self._settings = {} if threshold is None else {"threshold": threshold}

    @cached_property
    def recognizer(self) -> "disco_ner.Recognizer":
        """The model. It loads on first use, since a saved pipeline has its own copy and needs no folder."""
        return disco_ner.Recognizer.from_pretrained(self._model, device=self._device, settings=self._settings)

    @cached_property
    def _qualifier(self) -> "disco_ner.Qualifier | None":
        """Another model's attributes, if asked for. A saved pipeline holds only that model's name."""
        if self._borrowed is None:
            return None
        return disco_ner.Qualifier.from_pretrained(self._borrowed, device=self._device)

    @cached_property
    def _linker(self) -> "disco_ner.Linker | None":
        """The linker, if any. A saved pipeline holds only its path, since a licence may forbid copies."""
        if self._terminology is None:
            return None
        from disco_ner.linker import linker_at

        return linker_at([Path(self._terminology)], None, self._device, None)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        if multiprocessing.parent_process():  # under n_process
            import torch

            torch.set_num_threads(1)  # a forked copy of torch's thread pool would hang
        docs, pipeline = iter(docs), disco_ner.Pipeline(self.recognizer, self._qualifier, self._linker)
        while batch := list(islice(docs, batch_size)):
            for doc, found in zip(batch, pipeline.pipe(doc.text for doc in batch), strict=True):
                yield self._marked(doc, found.entities)

    def _marked(self, doc: Doc, found: Iterable[Entity]) -> Doc:
        for key in [key for key in doc.spans if key.startswith(f"{self._key}/")]:
            del doc.spans[key]
        keys = []
        distinct: dict[tuple[int, int, int], Span] = {}
        for number, entity in enumerate(found):
            ranges = (doc.char_span(a, b, entity.label, alignment_mode="expand") for a, b in entity.fragments)
            spans = {(span.start, span.end, span.label): span for span in ranges if span is not None}
            fragments = [list(fragment) for fragment in entity.fragments]
            attrs: dict[str, object] = {"label": entity.label, "text": entity.text, "score": entity.score}
            attrs |= {"fragments": fragments} | ({"concepts": list(entity.concepts)} if self._linker else {})
            attrs["attributes"] = dict(entity.attributes)
            attrs["attribute_probabilities"] = dict(entity.attribute_probabilities)
            keys.append(key := f"{self._key}/{number}")
            doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=list(spans.values()))
            distinct |= spans
        fragments_in_order = [distinct[place] for place in sorted(distinct)]
        doc.spans[self._key] = SpanGroup(
            doc, name=self._key, attrs={"entities": keys}, spans=fragments_in_order
        )
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.recognizer.save_pretrained(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.recognizer = disco_ner.Recognizer.from_pretrained(
            path, device=self._device, settings=self._settings
        )
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from disco_ner.integrations.packing import packed

        return srsly.msgpack_dumps(packed(self.recognizer))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        from disco_ner.integrations.packing import unpacked

        self.recognizer = unpacked(srsly.msgpack_loads(data), self._device)
        return self
