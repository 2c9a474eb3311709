"""Replacing concept ids with the ones that a mapping gives for them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from disco_ner.core import Document, Entity, id_of, rank_of


def with_concepts_folded(documents: Iterable[Document], folds: Mapping[str, str]) -> Iterator[Document]:
    """The documents with each concept id replaced by what `folds` gives for it, if anything.

    A replaced concept loses its name. Where several of an entity's concepts become one, the best ranked
    stays.
    """

    def folded(entity: Entity) -> Entity:
        chosen = entity.chosen_concepts
        alike: dict[object, list[Mapping[str, Any]]] = defaultdict(list)
        for place, concept in enumerate(entity.concepts):
            id = id_of(concept)
            alike[(folds.get(id, id), concept.get("part")) if id else place].append(concept)
        best = (
            min(group, key=lambda one: (one not in chosen, rank_of(one) is None, rank_of(one) or 0))
            for group in alike.values()
        )
        return replace(entity, concepts=list(map(renamed, best)))

    def renamed(concept: Mapping[str, Any]) -> Mapping[str, Any]:
        if (id := folds.get(id_of(concept), id_of(concept))) == id_of(concept):
            return concept
        return {key: value for key, value in concept.items() if key != "name"} | {"id": id}

    return (replace(document, entities=[folded(e) for e in document.entities]) for document in documents)
