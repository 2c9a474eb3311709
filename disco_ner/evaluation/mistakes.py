"""Sorting mistakes by kind, from the entities' fragments alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from disco_ner.core import Document, Entity
from disco_ner.evaluation.matching import Coverage, clusters, within

KINDS = ("missed", "spurious", "boundary", "label", "merge_missed", "wrong_merge")


@dataclass(frozen=True)
class Mistake:
    """A gold entity that was not found (`side` is "fn"), or a prediction that is not gold ("fp")."""

    document: str
    side: str
    kind: str
    entity: Entity

    def to_dict(self) -> dict[str, Any]:
        entity = {"label": self.entity.label, "fragments": self.entity.fragments}
        return {"id": self.document, "side": self.side, "kind": self.kind, **entity}


def tally(found: Iterable[Mistake]) -> dict[str, dict[str, int]]:
    """Count the mistakes by kind and side. Over all kinds, they add up to the strict row's fn and fp."""
    counts = Counter((mistake.kind, mistake.side) for mistake in found)
    return {kind: {side: counts[kind, side] for side in ("fn", "fp")} for kind in KINDS}


def mistakes(pairs: Iterable[tuple[Document, Document]]) -> Iterator[Mistake]:
    for document, predicted in pairs:
        for gold, guesses in clusters(document.entities, predicted.entities):
            right = {entity.key for entity in gold} & {entity.key for entity in guesses}
            missed, wrong = ([e for e in side if e.key not in right] for side in (gold, guesses))
            for truth in missed:
                yield Mistake(document.id, "fn", _why_missed(truth, gold, guesses, wrong), truth)
            for guess in wrong:
                yield Mistake(document.id, "fp", _why_wrong(guess, gold, missed), guess)


def _why_missed(
    truth: Entity, gold: Sequence[Entity], guesses: Sequence[Entity], wrong: Sequence[Entity]
) -> str:
    if any(guess.fragments == truth.fragments for guess in guesses):
        return "label"
    near = _touching(truth, wrong)
    if any(_merges_wrongly(guess, gold) for guess in near):
        return "wrong_merge"
    if any(len(guess.fragments) >= len(truth.fragments) for guess in near):
        return "boundary"
    parts_found = any(len(guess.fragments) < len(truth.fragments) for guess in _touching(truth, guesses))
    return "merge_missed" if parts_found else "missed"


def _why_wrong(guess: Entity, gold: Sequence[Entity], missed: Sequence[Entity]) -> str:
    if any(truth.fragments == guess.fragments for truth in gold):
        return "label"
    if _merges_wrongly(guess, gold):
        return "wrong_merge"
    near = _touching(guess, missed)
    if near and all(len(truth.fragments) > len(guess.fragments) for truth in near):
        return "merge_missed"
    return "boundary" if _touching(guess, gold) else "spurious"


def _merges_wrongly(guess: Entity, gold: Sequence[Entity]) -> bool:
    """Whether a prediction overlaps gold entities, but no one of them is touched by all its fragments."""
    touched = [Coverage(truth.fragments) for truth in _touching(guess, gold)]
    return bool(touched) and not any(all(one.touches([part]) for part in guess.fragments) for one in touched)


def _touching(entity: Entity, others: Iterable[Entity]) -> list[Entity]:
    """The `others` that have the entity's label and share a character with it."""
    return within((other for other in others if other.label == entity.label), entity.fragments)
