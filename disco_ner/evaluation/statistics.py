"""What a corpus holds: the counts of Wang & Lu's Table 1, and more."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from disco_ner.core import Document, Entity
from disco_ner.evaluation import matching
from disco_ner.evaluation.ceiling import Ceiling, ceiling, covering
from disco_ner.evaluation.counts import Figures
from disco_ner.settings.whole import AnySettings
from disco_ner.text.layout import Layout


@dataclass(frozen=True)
class Census(Figures):
    """A row of Table 1. `by_fragments` counts the entities with each number of fragments."""

    sentences: int
    entities: int
    by_fragments: dict[int, int]
    discontinuous: int
    overlapping: int


@dataclass(frozen=True)
class Statistics(Figures):
    documents: int
    unannotated: int
    without_entities: int
    tokens: int
    labels: dict[str, int]
    all_sentences: Census
    discontinuous_sentences: Census
    ceiling: Ceiling


def describe(documents: Sequence[Document], settings: AnySettings) -> Statistics:
    layouts = [Layout(document, settings.text.window) for document in documents]
    subsets = [matching.discontinuous_sentences(document) for document in documents]
    return Statistics(
        documents=len(documents),
        unannotated=sum(not document.annotated for document in documents),
        without_entities=sum(document.annotated and not document.entities for document in documents),
        tokens=sum(len(layout.tokens) for layout in layouts),
        labels=dict(Counter(e.label for document in documents for e in document.entities).most_common()),
        all_sentences=_census(
            sum(layout.sentence_count for layout in layouts), [d.entities for d in documents]
        ),
        discontinuous_sentences=_census(
            sum(map(len, subsets)),
            [matching.within(d.entities, ranges) for d, ranges in zip(documents, subsets, strict=True)],
        ),
        ceiling=ceiling(layouts, covering(layouts, settings)),
    )


def _census(sentences: int, documents: Sequence[Sequence[Entity]]) -> Census:
    sizes = Counter(len(entity.fragments) for entities in documents for entity in entities)
    overlapping = sum(len(matching.sharing(entities)) for entities in documents)
    return Census(
        sentences, sizes.total(), dict(sorted(sizes.items())), sizes.total() - sizes[1], overlapping
    )
