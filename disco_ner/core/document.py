"""Documents and their entities, in character offsets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from operator import index
from os import PathLike
from typing import Any

from disco_ner.core.attributes import remarks
from disco_ner.core.concepts import id_of, rank_of
from disco_ner.core.errors import DiscoError, LimitError
from disco_ner.core.limits import text_problem

Fragment = tuple[int, int]
"""A half-open range of code points."""


@dataclass(frozen=True)
class Entity:
    """A labelled run of text, or several runs with gaps between them.

    `text` is filled in by the document that holds the entity: its fragments joined by spaces.
    `attribute_probabilities` has, for each attribute that a model gave, the chance that its value is right.
    """

    label: str
    fragments: Sequence[Fragment]
    text: str = ""
    score: float | None = None
    concepts: Sequence[Mapping[str, Any]] = field(default=(), hash=False)
    attributes: Mapping[str, Any] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    attribute_probabilities: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        try:
            object.__setattr__(
                self, "fragments", tuple([(index(start), index(end)) for start, end in self.fragments])
            )
        except (TypeError, ValueError):
            raise DiscoError("An entity's fragments must be (start, end) pairs of whole numbers.") from None
        object.__setattr__(self, "score", None if self.score is None else float(self.score))
        object.__setattr__(self, "concepts", tuple(self.concepts))

    def _with(self, **fields: Any) -> "Entity":
        """As `dataclasses.replace`, several times as fast, for fields that need no checking."""
        twin = object.__new__(Entity)
        vars(twin).update(vars(self), **fields)
        return twin

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return self.fragments[-1][1]

    @property
    def discontinuous(self) -> bool:
        return len(self.fragments) > 1

    @property
    def chosen_concepts(self) -> list[Mapping[str, Any]]:
        """The concepts that count: those with an id, and of a linker's ranked ones only the best."""
        best = min((rank for rank in map(rank_of, self.concepts) if rank is not None), default=None)
        return [concept for concept in self.concepts if id_of(concept) and rank_of(concept) in (None, best)]

    @property
    def concept_ids(self) -> list[str]:
        """The distinct ids of its chosen concepts, in order."""
        return list(dict.fromkeys(map(id_of, self.chosen_concepts)))

    @property
    def key(self) -> tuple[tuple[Fragment, ...], str]:
        """What makes two entities of one document the same, and the order they are kept in."""
        return tuple(self.fragments), self.label

    @property
    def caption(self) -> str:
        """Its label, score, telling attributes and concepts, for a reader."""
        concepts = " + ".join(f"{id_of(c)} {c.get('name') or ''}".strip() for c in self.chosen_concepts)
        score = "" if self.score is None else f" {self.score:.2f}"
        told = ", ".join(remarks(self.attributes, self.attribute_probabilities))
        return self.label + score + (f" [{told}]" if told else "") + (f" → {concepts}" if concepts else "")


class _NotGiven(tuple[Entity, ...]):
    """No entities were given, which is not the same as an empty list."""


_NOT_GIVEN = _NotGiven()


@dataclass(frozen=True)
class Document:
    """A text and its entities, which are put into canonical form and order on construction.

    `annotated` is false for a text that came without `entities`, which is not the same as a text
    in which an annotator found nothing. `extra` holds fields that the package only passes through.
    """

    id: str
    text: str
    entities: Sequence[Entity] = _NOT_GIVEN
    annotated: bool = True
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if problem := text_problem(self.text):
            raise LimitError(f"Document {self.id}: {problem}")
        distinct: dict[tuple[tuple[Fragment, ...], str], Entity] = {}
        for entity in self.entities:
            if problem := fragment_problem(self.text, entity.fragments):
                raise DiscoError(f"Document {self.id}: {problem}. Correct the entity's offsets.")
            fragments = canonical_fragments(self.text, entity.fragments)
            words = quote(self.text, fragments)
            if (fragments, words) != (entity.fragments, entity.text):
                entity = replace(entity, fragments=fragments, text=words)
            twin = distinct.get(entity.key)
            distinct[entity.key] = entity if twin is None else _fuse(twin, entity)
        annotated = bool(distinct) or (self.annotated and self.entities is not _NOT_GIVEN)
        object.__setattr__(self, "annotated", annotated)
        object.__setattr__(self, "entities", tuple(distinct[key] for key in sorted(distinct)))

    def _with(self, entities: Iterable[Entity], *, annotated: bool = True) -> "Document":
        """With entities that are in canonical form and order already, and so are not checked again."""
        twin = copy(self)
        vars(twin).update(entities=tuple(entities), annotated=annotated)
        return twin

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        from disco_ner.display.picture import STYLE, drawn  # the one import from a higher layer

        return f"<style>{STYLE}</style>{drawn(self)}"


def each_document(given: Iterable[Document] | Document) -> Iterator[Document]:
    """Iterate over what a caller passed as documents, which may be just one, and refuse anything else."""
    for item in [given] if isinstance(given, Document | str | PathLike) else given:
        if not isinstance(item, Document):
            raise DiscoError(
                f"Expected documents, but got a {type(item).__name__}. For a path, pass read(path)."
            )
        yield item


def quote(text: str, fragments: Iterable[Fragment]) -> str:
    return " ".join(text[start:end] for start, end in fragments)


def fragment_problem(text: str, fragments: Sequence[Fragment]) -> str | None:
    """Why these fragments cannot be an entity of this text, if they cannot."""
    if not fragments:
        return "an entity has no offsets"
    for start, end in fragments:
        if start > end:
            return f"the fragment {start}-{end} ends before it starts"
        if start < 0 or end > len(text):
            return f"the fragment {start}-{end} lies outside the text, which has {len(text)} characters"
    if not quote(text, fragments).strip():
        return f"the entity at {fragments[0][0]}-{fragments[-1][1]} covers nothing but white space"
    return None


def canonical_fragments(text: str, fragments: Iterable[Fragment]) -> tuple[Fragment, ...]:
    """Sort and trim fragments, and join those that overlap or that only white space parts."""
    joined: list[Fragment] = []
    for start, end in sorted(fragments):
        piece = text[start:end]
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if start >= end:
            continue
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return tuple(joined)


def _fuse(first: Entity, second: Entity) -> Entity:
    """One entity from two annotations of the same thing. Where they disagree, the first stands."""
    return replace(
        first,
        score=second.score if first.score is None else first.score,
        concepts=(*first.concepts, *(c for c in second.concepts if c not in first.concepts)),
        attributes={**second.attributes, **first.attributes},
        extra={**second.extra, **first.extra},
        attribute_probabilities={
            **{n: p for n, p in second.attribute_probabilities.items() if n not in first.attributes},
            **first.attribute_probabilities,
        },
    )
