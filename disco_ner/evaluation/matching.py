"""The rules for counting one document's predictions as right or wrong against its gold."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from disco_ner.core import Document, Entity, Fragment
from disco_ner.evaluation.counts import Counts
from disco_ner.text.sentences import sentence_ranges


class Coverage:
    """A set of characters, given as ranges that may overlap."""

    def __init__(self, ranges: Iterable[Fragment]) -> None:
        ordered = sorted(ranges)
        self._starts = [start for start, _ in ordered]
        self._furthest = list(accumulate((end for _, end in ordered), max))

    def touches(self, ranges: Iterable[Fragment]) -> bool:
        """Whether any of these ranges has a character in the set."""
        return any(
            (before := bisect_left(self._starts, end)) and self._furthest[before - 1] > start
            for start, end in ranges
        )


def by_label(entities: Iterable[Entity]) -> dict[str, list[Entity]]:
    groups: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        groups[entity.label].append(entity)
    return groups


def sharing(entities: Sequence[Entity]) -> list[Entity]:
    """The entities that share a character with another."""
    shared = set()
    furthest, holder = 0, 0
    for (start, end), index in sorted((f, i) for i, entity in enumerate(entities) for f in entity.fragments):
        if start < furthest:
            shared |= {index, holder}
        if end > furthest:
            furthest, holder = end, index
    return [entities[index] for index in sorted(shared)]


def discontinuous_sentences(gold: Document) -> list[Fragment]:
    """Wang & Lu's subset: the sentences that hold part of a discontinuous gold entity."""
    parts = [fragment for entity in gold.entities if entity.discontinuous for fragment in entity.fragments]
    covered = Coverage(parts)
    return (
        [sentence for sentence in sentence_ranges(gold.text) if covered.touches([sentence])] if parts else []
    )


def within(entities: Iterable[Entity], ranges: Iterable[Fragment]) -> list[Entity]:
    covered = Coverage(ranges)
    return [entity for entity in entities if covered.touches(entity.fragments)]


def strict(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Counts:
    right = len({entity.key for entity in gold} & {entity.key for entity in predicted})
    return Counts(right, len(predicted) - right, len(gold) - right)


def relaxed(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Counts:
    """ShARe's rule, within each label. Matching is not one to one, and `tp` counts predictions."""
    total = Counts()
    golds, predictions = by_label(gold), by_label(predicted)
    for label in golds.keys() | predictions.keys():
        right = len(within(predictions[label], (f for e in golds[label] for f in e.fragments)))
        found = len(within(golds[label], (f for e in predictions[label] for f in e.fragments)))
        total += Counts(right, len(predictions[label]) - right, len(golds[label]) - found)
    return total


def discontinuous(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Counts:
    return strict([e for e in gold if e.discontinuous], [e for e in predicted if e.discontinuous])


def overlapping(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Counts:
    """Gold entities that share text are found or missed; wrong predictions that share text are false."""
    recall = strict(sharing(gold), predicted)
    return Counts(recall.tp, strict(gold, sharing(predicted)).fp, recall.fn)


def clusters(
    gold: Sequence[Entity], guesses: Sequence[Entity]
) -> Iterator[tuple[list[Entity], list[Entity]]]:
    """Cut gold and predictions into groups that no entity reaches across, and yield each group's two lists.

    Entities need then be compared only within a group, so the work stays linear in a long document.
    """
    cluster: tuple[list[Entity], list[Entity]] = ([], [])
    end = 0
    for side, entity in sorted(
        [*((0, e) for e in gold), *((1, e) for e in guesses)], key=lambda item: item[1].start
    ):
        if entity.start >= end:
            yield cluster
            cluster = ([], [])
        cluster[side].append(entity)
        end = max(end, entity.end)
    yield cluster
