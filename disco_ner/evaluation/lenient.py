"""Dirkson et al.'s measures of extraction, which forgive a wrong boundary."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from disco_ner.core import Document, Entity
from disco_ner.evaluation.counts import Counts, Figures, Share
from disco_ner.evaluation.matching import Coverage, by_label, sharing, within
from disco_ner.text.tokens import token_ranges

KINDS = ("continuous", "disjoint", "composite")


def kinds_of(entities: Sequence[Entity]) -> list[str]:
    """Each entity's kind. A composite one shares text with another of its label; a disjoint one has a gap."""
    composite = {entity.key for group in by_label(entities).values() for entity in sharing(group)}
    return [
        "composite" if e.key in composite else "disjoint" if e.discontinuous else "continuous"
        for e in entities
    ]


def recall_by_kind(
    gold: Sequence[Entity], found: Iterable[Entity], counted: Callable[[Entity], bool] = bool
) -> dict[str, Share]:
    keys, shares = {entity.key for entity in found}, dict.fromkeys(KINDS, Share())
    for entity, kind in zip(gold, kinds_of(gold), strict=True):
        if counted(entity):
            shares[kind] += Share(int(entity.key in keys), 1)
    return shares


@dataclass(frozen=True)
class LenientScores(Figures):
    """`tokens` counts the words inside entities. `recall` is of gold entities that a prediction overlaps."""

    tokens: Counts
    recall: dict[str, Share]


def lenient_scores(pairs: Iterable[tuple[Document, Document]]) -> LenientScores:
    tokens, recall = Counts(), dict.fromkeys(KINDS, Share())
    for gold, predicted in pairs:
        words = [token for token in token_ranges(gold.text) if gold.text[token[0]].isalnum()]
        truths, guesses, found = by_label(gold.entities), by_label(predicted.entities), []
        for label in truths.keys() | guesses.keys():
            fragments = [
                [f for entity in side[label] for f in entity.fragments] for side in (truths, guesses)
            ]
            wanted, given = (
                {w for w in words if covered.touches([w])} for covered in map(Coverage, fragments)
            )
            tokens += Counts(len(wanted & given), len(given - wanted), len(wanted - given))
            found += within(truths[label], fragments[1])
        for kind, share in recall_by_kind(gold.entities, found).items():
            recall[kind] += share
    return LenientScores(tokens, recall)
