"""Concepts and their names, wherever they came from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from disco_ner.core import Document, counted, id_of, log
from disco_ner.text.plain import plain_mentions

Mentions = Counter[tuple[str, frozenset[str]]]


def mentions_in(documents: Iterable[Document]) -> Mentions:
    pairs = (pair for document in documents for pair in plain_mentions(document))
    return Counter((words, frozenset(entity.concept_ids)) for entity, words in pairs if entity.concept_ids)


@dataclass(slots=True)
class Concept:
    """One entry of a terminology.

    The first name is the preferred one. `aliases` are the names of concepts that were folded into it.
    """

    names: list[str] = field(default_factory=list)
    types: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    def add_name(self, name: str, *, preferred: bool = False) -> None:
        if name:
            self.names.insert(0 if preferred else len(self.names), name)

    def add_types(self, types: Iterable[str]) -> None:
        self.types = tuple(dict.fromkeys([*self.types, *filter(None, types)]))

    def add_parents(self, parents: Iterable[str]) -> None:
        self.parents = tuple(dict.fromkeys([*self.parents, *filter(None, parents)]))


@dataclass
class Terminology:
    """Concepts by id, as the readers gather them.

    `mentions` counts how often an annotated corpus gives a text a set of concepts. They are kept apart from
    the names because they come from someone's notes, and so are never shown.
    """

    concepts: dict[str, Concept] = field(default_factory=dict)
    mentions: Mentions = field(default_factory=Counter)

    def concept(self, id: str) -> Concept:
        if id not in self.concepts:
            self.concepts[id] = Concept()
        return self.concepts[id]

    def add_mentions(self, documents: Iterable[Document]) -> int:
        """Add a corpus's concepts and their mentions, and give the number of entities that have a concept."""
        taken = 0
        for document in documents:
            for given in (given for entity in document.entities for given in entity.chosen_concepts):
                concept, name = self.concept(id_of(given)), str(given.get("name") or "")
                concept.add_name("" if name in concept.names else name)
            self.mentions.update(own := mentions_in([document]))
            taken += own.total()
        return taken

    def folding(self, mapping: Mapping[str, str]) -> dict[str, str]:
        """What each concept becomes: as the mapping says, or else as it says of the concept's parents.

        A concept whose parents lead to several targets, or to none, stays as it is.
        """
        mapping = {target: target for target in mapping.values()} | dict(mapping)
        folds = dict(mapping)
        for id, concept in self.concepts.items():
            targets = {mapping[parent] for parent in concept.parents if parent in mapping}
            if id not in mapping and len(targets) == 1:
                folds[id] = targets.pop()
        return folds

    def folded(self, folds: Mapping[str, str]) -> "Terminology":
        """A copy with concepts replaced as `folds` says. A target gains the names of what folds into it."""
        result = Terminology()
        for id in sorted(self.concepts, key=lambda id: folds.get(id, id) != id):  # its own types come first
            target = result.concept(folds.get(id, id))
            if folds.get(id, id) == id:
                target.names += self.concepts[id].names
            else:
                target.aliases += tuple(self.concepts[id].names)
            target.add_types(() if target.types else self.concepts[id].types)
        for (text, ids), count in self.mentions.items():
            result.mentions[text, frozenset(folds.get(id, id) for id in ids)] += count
        log.info(
            "The mapping folds %s into %s.",
            counted(len(self.concepts), "concept"),
            f"{len(result.concepts):,}",
        )
        return result
