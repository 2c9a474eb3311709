"""One note as it is being corrected: its words, its drawing, and the edits that the page may ask for."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal
from zlib import crc32

from pydantic import BaseModel, NonNegativeInt

from disco_ner.core import DiscoError, Document, Entity, quote
from disco_ner.display.picture import mark_of, paragraphs
from disco_ner.review import shapes
from disco_ner.review.shapes import Words
from disco_ner.text.plain import shown
from disco_ner.text.tokens import token_ranges

_UNDONE = 200  # so many edits can be undone


class Edit(BaseModel):
    """`entity` is a number from the last view, and `words` is the half-open range that is selected."""

    kind: Literal[
        "add",
        "join",
        "cut",
        "share",
        "start",
        "end",
        "delete",
        "label",
        "attribute",
        "concept",
        "undo",
        "redo",
        "accept",
    ]
    revision: int
    entity: int | None = None
    words: tuple[NonNegativeInt, NonNegativeInt] | None = None
    by: Literal[-1, 1] = 1
    name: str = ""
    value: Any = None


class Note:
    """`suggest` gives a new or reshaped entity the model's attributes and concept."""

    def __init__(self, document: Document, revision: int, suggest: Callable[..., Entity]) -> None:
        self.document, self.revision, self._suggest = document, revision, suggest
        self._shown = shown(document)
        self.tokens = token_ranges(self._shown.text)
        self._earlier: list[Document] = []
        self._later: list[Document] = []

    def apply(self, edit: Edit, label: str, save: Callable[[Document], None]) -> Entity | None:
        """Make the edit once `save` has stored it, and give the entity that it made or changed."""
        if edit.kind in ("undo", "redo"):
            source, target = (self._earlier, self._later)[:: 1 if edit.kind == "undo" else -1]
            if not source:
                raise DiscoError(f"There is nothing to {edit.kind}.")
            save(source[-1])
            target.append(self.document)
            self.document, new = source.pop(), None
        else:
            old, new = self._edited(edit, label)
            entities = [entity for entity in self.document.entities if entity is not old]
            if new and any(entity.key == new.key for entity in entities):
                raise DiscoError("There is already such an entity.")
            save(
                document := replace(self.document, entities=[*entities, *filter(None, [new])], annotated=True)
            )
            self._earlier, self._later = [*self._earlier[1 - _UNDONE :], self.document], []
            self.document = document
        self.revision += 1
        return new

    def _edited(self, edit: Edit, label: str) -> tuple[Entity | None, Entity | None]:
        """The entity that goes, and the one that comes."""
        first, end = edit.words or (0, 0)
        selected = frozenset(range(first, min(end, len(self.tokens))))
        if not selected and edit.kind in ("add", "join", "cut", "share"):
            raise DiscoError("Select some words first.")
        if edit.kind == "add":
            return None, self._shaped(Entity(label, ()), selected)
        if not (old := next((e for e in self.document.entities if number_of(e) == edit.entity), None)):
            raise DiscoError("Choose an entity first: click it, or press J.")
        words = self._words(old)
        match edit.kind:
            case "share":
                return None, self._shaped(Entity(old.label, ()), shapes.shared(words, selected))
            case "join":
                return old, self._shaped(old, words | selected)
            case "cut":
                return old, self._shaped(old, words - selected)
            case "start" | "end":
                moved = shapes.moved(
                    words, first, start=edit.kind == "start", by=edit.by, limit=len(self.tokens)
                )
                return old, self._shaped(old, moved)
            case "label":
                return old, replace(old, label=edit.name)
            case "concept":
                return old, replace(old, concepts=[edit.value] if edit.value else ())
            case "attribute":
                others, chances = (
                    {n: v for n, v in d.items() if n != edit.name}
                    for d in (old.attributes, old.attribute_probabilities)
                )
                attributes = others if edit.value is None else {**old.attributes, edit.name: edit.value}
                return old, replace(old, attributes=attributes, attribute_probabilities=chances)
        return old, None

    def _words(self, entity: Entity) -> Words:
        return frozenset(
            word
            for start, end in self._shown.plain(entity.fragments)
            for word in range(
                bisect_right(self.tokens, start, key=lambda token: token[1]),
                bisect_left(self.tokens, end, key=lambda token: token[0]),
            )
        )

    def _shaped(self, entity: Entity, words: Words) -> Entity | None:
        if not words:
            return None
        fragments = self._shown.stored(
            (self.tokens[a][0], self.tokens[b - 1][1]) for a, b in shapes.runs(words)
        )
        alone = replace(self.document, entities=[replace(entity, fragments=fragments, score=None)])
        return self._suggest(alone, alone.entities[0], new=not entity.fragments)

    def view(self, labels: Sequence[str]) -> Mapping[str, Any]:
        """What the page shows. Its offsets are into the text as it is shown."""
        text, marks, entities = self._shown.text, [], []
        for entity in self.document.entities:
            fragments = self._shown.plain(entity.fragments)
            worded = replace(entity, text=quote(text, fragments))
            marks.append(mark_of(worded, fragments, labels, number := number_of(entity)))
            entities.append(
                {
                    "number": number,
                    "words": (words := shapes.runs(self._words(entity))),
                    "text": " … ".join(text[self.tokens[a][0] : self.tokens[b - 1][1]] for a, b in words),
                    "label": entity.label,
                    "score": entity.score,
                    "attributes": entity.attributes,
                    "concepts": entity.chosen_concepts,
                }
            )
        drawing = list(paragraphs(text, marks, 0, len(text)))
        return {
            "id": self.document.id,
            "revision": self.revision,
            "entities": entities,
            "paragraphs": drawing,
        }


def number_of(entity: Entity) -> int:
    """It does not change when another entity does, so that only the edited paragraph is drawn again."""
    return crc32(ascii(entity.key).encode())
