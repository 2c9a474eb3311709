"""A review: the notes, the model that proposes their entities, and how it has scored on those accepted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from disco_ner.core import DiscoError, Document, Entity, id_of
from disco_ner.core.attributes import VALUES
from disco_ner.corpus.attributes import Attribute, is_categorical, names_in
from disco_ner.evaluation import matching
from disco_ner.evaluation.counts import Counts
from disco_ner.linker import Linker, suggestions
from disco_ner.recognizer import Finder
from disco_ner.review.note import Edit, Note, number_of
from disco_ner.review.store import Store, key_of
from disco_ner.step import quietly

_OPEN_NOTES, _RANKED_AT_ONCE, _SAMPLED = 20, 20_000, 500  # notes; characters; notes that show the attributes


class StaleError(DiscoError):
    """The page asked to change a note that has changed since it last saw it."""


class Session:
    """Notes are known by their places in the input. It serves one request at a time."""

    def __init__(
        self,
        notes: Sequence[Document],
        store: Store,
        recognizer: Finder,
        linker: Linker | None,
        labels: Sequence[str],
    ) -> None:
        self._notes, self._keys, self._store = notes, list(map(key_of, notes)), store
        self._recognizer, self._linker, self._qualifier = recognizer, linker, recognizer.qualifier
        self._open: dict[str, Note] = {}
        self._found: dict[str, Document] = {}
        self._doubts: list[float] = []
        marked = [note for note in (*store.accepted.values(), *notes) if note.entities]
        theirs = (entity.label for note in marked for entity in note.entities)
        proposed = () if all(note.annotated for note in notes) and marked else recognizer.labels
        self._labels = list(dict.fromkeys([*proposed, *theirs, *labels]))
        self._attributes: dict[str, list[Any]] = {}
        if self._qualifier and proposed:
            self._attributes = {name: list(values) for name, values in self._qualifier.attributes.items()}
        for attribute in (Attribute.of(name, marked[:_SAMPLED]) for name in names_in(marked[:_SAMPLED])):
            if is_categorical(attribute, marked[:_SAMPLED]):
                own = self._attributes.setdefault(attribute.name, [])
                own += [value for value in attribute.values if value not in own]
        for name, values in self._attributes.items():  # so that a key always has one meaning
            self._attributes[name] = (
                list(VALUES.get(name, ())) if set(values) <= set(VALUES.get(name, ())) else values
            )

    def overview(self) -> Mapping[str, Any]:
        """`first` is the note to open: the last that was worked on, or else the first not accepted."""
        states, last = list(map(self._state, self._keys)), self._store.fact("note")
        waiting = [at for at, state in enumerate(states) if state != "accepted"]
        return {
            "ids": [note.id for note in self._notes],
            "states": states,
            "first": next((at for at in waiting if self._keys[at] == last), waiting[0] if waiting else 0),
            "labels": self._labels,
            "attributes": self._attributes,
            "concepts": self._linker is not None,
        }

    def view(self, number: int, *, words: bool = True) -> dict[str, Any]:
        note = self._note(number)
        more = {"tokens": note.tokens} if words else {}
        return {**note.view(self._labels), "state": self._state(self._keys[number]), **more}

    def edit(self, number: int, edit: Edit) -> Mapping[str, Any]:
        note, key, new = self._note(number), self._keys[number], None
        if edit.revision != note.revision:
            raise StaleError(
                "This note was changed in another tab, and is now shown as it is. Repeat your edit."
            )
        self._check(edit)
        if edit.kind == "accept":
            self._store.accept(note.document, note.revision + 1)
            note.revision += 1
        else:
            label = edit.name if edit.kind == "add" and edit.name in self._labels else self._labels[0]
            new = note.apply(
                edit, label, lambda done: self._store.save(key, note.revision + 1, done.entities)
            )
            if self._store.fact("note") != key:
                self._store.remember("note", key)
        return self.view(number, words=False) | {"chosen": new and number_of(new)}

    def concepts(self, query: str) -> Sequence[Mapping[str, Any]]:
        return suggestions(self._linker, query) if self._linker else []

    def doubts(self) -> Sequence[float]:
        """For the notes so far, the mean doubt about an entity. Each call works through some more of them."""
        batch, size = list[Document](), 0
        for note in self._notes[len(self._doubts) :]:
            if (size := size + len(note.text) + 100) > _RANKED_AT_ONCE and batch:
                break
            batch.append(note)
        for found in self._recognizer.pipe(batch):
            chances = [min([e.score or 1, *e.attribute_probabilities.values()]) for e in found.entities]
            self._doubts.append(round(sum(1 - chance for chance in chances) / (len(chances) + 1), 4))
        return self._doubts

    def score(self) -> Mapping[str, Any]:
        """The model's entities against the accepted ones. Attributes and codes count on those that match."""
        counts, right = (
            {"all": Counts(), "discontinuous": Counts()},
            {"attributes": [], "codes": list[bool]()},
        )
        for key, gold in self._store.accepted.items():
            truths = {entity.key: entity for entity in gold.entities}
            found = self._predicted(key, gold).entities
            counts["all"] += matching.strict(gold.entities, found)
            counts["discontinuous"] += matching.discontinuous(gold.entities, found)
            for guess, truth in ((entity, truths[entity.key]) for entity in found if entity.key in truths):
                if names := guess.attributes.keys() & truth.attributes.keys():
                    right["attributes"].append(all(guess.attributes[n] == truth.attributes[n] for n in names))
                if guess.concept_ids:
                    right["codes"].append(guess.concept_ids == truth.concept_ids)
        shares = {name: [sum(own), len(own)] for name, own in right.items()}
        return {
            "notes": len(self._store.accepted),
            **{name: own.to_dict() for name, own in counts.items()},
            **shares,
        }

    def _check(self, edit: Edit) -> None:
        allowed = {
            "label": edit.name in self._labels,
            "attribute": edit.value in self._attributes.get(edit.name, ()),
            "concept": edit.value is None or (isinstance(edit.value, dict) and id_of(edit.value)),
        }
        if not allowed.get(edit.kind, True):
            raise DiscoError(f"There is no such {edit.kind}.")

    def _state(self, key: str) -> str:
        return "edited" if key in self._store.drafts else "accepted" if key in self._store.accepted else "new"

    def _note(self, number: int) -> Note:
        key, document = self._keys[number], self._notes[number]
        if (note := self._open.pop(key, None)) is None:
            revision, entities = self._store.draft(key)
            if entities is None:
                known = self._store.accepted.get(key) or (document if document.annotated else None)
                entities = (known or self._predicted(key, document)).entities
            note = Note(replace(document, entities=entities), revision, self._suggested)
        self._open = dict([*self._open.items(), (key, note)][-_OPEN_NOTES:])
        return note

    def _predicted(self, key: str, document: Document) -> Document:
        if key not in self._found:
            self._found[key] = quietly(self._linker, quietly(self._recognizer, document))
        return self._found[key]

    def _suggested(self, alone: Document, entity: Entity, *, new: bool) -> Entity:
        """A new entity gets the model's attributes and concept. Later, only such a concept follows it."""
        if new and self._qualifier:
            judged = quietly(self._qualifier, alone).entities[0].attributes
            entity = replace(entity, attributes={n: v for n, v in judged.items() if n in self._attributes})
        if self._linker and (new or any("score" in concept for concept in entity.concepts)):
            entity = replace(entity, concepts=quietly(self._linker, alone).entities[0].concepts)
        return entity
