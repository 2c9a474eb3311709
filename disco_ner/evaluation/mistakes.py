"""Sorting mistakes by kind, from the entities' fragments alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from disco_ner.core.document import Document, Entity
from disco_ner.evaluation.matching import Coverage

KINDS = ("missed", "spurious", "boundary", "label", "merge missed", "wrong merge")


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
    """Over all kinds these add up to the strict row's fn and fp."""
    counts = Counter((mistake.kind, mistake.side) for mistake in found)
    return {kind: {side: counts[kind, side] for side in ("fn", "fp")} for kind in KINDS}


def mistakes(pairs: Iterable[tuple[Document, Document]]) -> Iterator[Mistake]:
    for gold, predicted in pairs:
        right = {entity.key for entity in gold.entities} & {entity.key for entity in predicted.entities}
        missed, wrong = ([e for e in d.entities if e.key not in right] for d in (gold, predicted))
        for truth in missed:
            kinds = [_relation(truth, guess, gold.entities) for guess in _touching(truth, wrong)]
            if any(_holds_a_fragment_of(truth, guess) for guess in _touching(truth, predicted.entities)):
                kinds.append("merge missed")
            yield Mistake(gold.id, "fn", _first(kinds, "missed"), truth)
        for guess in wrong:
            kinds = [_relation(truth, guess, gold.entities) for truth in _touching(guess, missed)]
            if _merges_wrongly(guess, gold.entities):
                kinds.append("wrong merge")
            elif any(truth.label == guess.label for truth in _touching(guess, gold.entities)):
                kinds.append("boundary")
            yield Mistake(gold.id, "fp", _first(kinds, "spurious"), guess)


def _first(kinds: Sequence[str | None], otherwise: str) -> str:
    return next(
        (kind for kind in ("label", "wrong merge", "merge missed", "boundary") if kind in kinds), otherwise
    )


def _relation(truth: Entity, guess: Entity, gold: Sequence[Entity]) -> str | None:
    """How a missed entity and a wrong prediction that share text differ."""
    if truth.label != guess.label:
        return "label" if truth.fragments == guess.fragments else None
    if _merges_wrongly(guess, gold):
        return "wrong merge"
    return "merge missed" if len(guess.fragments) < len(truth.fragments) else "boundary"


def _merges_wrongly(guess: Entity, gold: Sequence[Entity]) -> bool:
    """Whether it joins text of a gold entity to text that no such entity shares with it."""
    touched = [Coverage(truth.fragments) for truth in _touching(guess, gold) if truth.label == guess.label]
    return bool(touched) and not any(all(one.touches([part]) for part in guess.fragments) for one in touched)


def _holds_a_fragment_of(truth: Entity, guess: Entity) -> bool:
    """Whether a prediction, right or wrong, found part of a discontinuous entity that was not put
    together.
    """
    return truth.label == guess.label and len(guess.fragments) < len(truth.fragments)


def _touching(entity: Entity, others: Iterable[Entity]) -> list[Entity]:
    covered = Coverage(entity.fragments)
    return [
        o for o in others if o.start < entity.end and o.end > entity.start and covered.touches(o.fragments)
    ]
