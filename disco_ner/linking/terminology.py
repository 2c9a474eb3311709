"""Concepts and their names, wherever they came from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from disco_ner.core import DiscoError, Document, counted, id_of, log
from disco_ner.text.plain import plain_mentions

NO_CODE = "-"
"""The id of the names that are too vague to code. A mention that is most like one gets no concept."""

Mentions = Counter[tuple[str, frozenset[str]]]
_NO_DETAILS: Mapping[str, Any] = {}


def mentions_in(documents: Iterable[Document]) -> Mentions:
    pairs = (pair for document in documents for pair in plain_mentions(document))
    return Counter((words, frozenset(entity.concept_ids)) for entity, words in pairs if entity.concept_ids)


@dataclass(slots=True)
class Concept:
    """One entry of a terminology.

    The first name is the preferred one. `aliases` are the names of concepts that were folded into it. `code`
    is its ICD-10-CM code, if it has one, and `details` are further fields for the output. With `exact_only`,
    only a mention that spells out its name gets it.
    """

    names: list[str] = field(default_factory=list)
    types: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    code: str = ""
    exact_only: bool = False
    details: Mapping[str, Any] = field(default_factory=lambda: _NO_DETAILS)

    @property
    def family(self) -> str:
        """What it shares with the concepts that count as agreeing: its category, or its standard concept."""
        return self.code[:3] or " ".join(self.details.get("standard_ids", ()))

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
    the names because they come from someone's notes, and so are never shown. `tabled` lists the names and ids
    that came from a user's own tables. `wordings` maps keys to the one id that each stands for.
    """

    concepts: dict[str, Concept] = field(default_factory=dict)
    mentions: Mentions = field(default_factory=Counter)
    tabled: list[tuple[str, str]] = field(default_factory=list)
    wordings: dict[str, str] = field(default_factory=dict)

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

    def branch(self, roots: Iterable[str]) -> set[str]:
        """These ids and all below them. A root may be a parent that is no concept, such as an ICD chapter."""
        children: dict[str, list[str]] = {}
        for id, concept in self.concepts.items():
            for parent in concept.parents:
                children.setdefault(parent, []).append(id)
        codes = {c.code.replace(".", ""): id for id, c in self.concepts.items() if c.code}
        waiting = [
            root if root in self.concepts else codes.get(root.replace(".", ""), root) for root in roots
        ]
        if absent := [root for root in waiting if root not in self.concepts and root not in children]:
            raise DiscoError(f"--under names {absent[0]}, which the terminology lacks. Check its spelling.")
        found: set[str] = set()
        while waiting:
            if (id := waiting.pop()) not in found:
                found.add(id)
                waiting += children.get(id, ())
        return found

    def drop(self, ids: set[str]) -> None:
        """Take concepts out. Their wordings stay with no code, so that those are not given a near one."""
        self.concepts = {id: one for id, one in self.concepts.items() if id not in ids or id == NO_CODE}
        self.mentions = Counter({pair: n for pair, n in self.mentions.items() if not pair[1] & ids})
        self.wordings = {key: NO_CODE if id in ids else id for key, id in self.wordings.items()}
        if not any(concept.code for concept in self.concepts.values()):
            self.wordings.clear()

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
        result = Terminology(wordings={key: folds.get(id, id) for key, id in self.wordings.items()})
        for id in sorted(self.concepts, key=lambda id: folds.get(id, id) != id):  # its own types come first
            target = result.concept(folds.get(id, id))
            if folds.get(id, id) == id:
                target = result.concepts[id] = replace(self.concepts[id])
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
