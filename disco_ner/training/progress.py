"""The record of a run's epochs: which is best, and when to stop."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from disco_ner.config import Settings
from disco_ner.evaluation.counts import Counts


def merit(strict: Counts, discontinuous: Counts) -> float:
    """What every choice on dev maximises."""
    return 0.8 * strict.f1 + 0.2 * discontinuous.f1


@dataclass(frozen=True)
class Epoch:
    loss: float
    seconds: float
    strict: Counts
    discontinuous: Counts

    @property
    def merging(self) -> bool:
        """Whether the model has found a discontinuous dev entity, or there is none to find.

        Overall F1 looks fine for some epochs before the first merge, and must not end training then.
        """
        return self.strict.tp > 0 and (self.discontinuous.tp > 0 or self.discontinuous.fn == 0)

    @property
    def merit(self) -> float:
        return merit(self.strict, self.discontinuous)


@dataclass
class Progress:
    epochs: list[Epoch] = field(default_factory=list)

    @property
    def best(self) -> int:
        """The number, from 1, of the epoch to keep. Of equals the latest, which has learnt most."""
        return max(range(1, len(self.epochs) + 1), key=lambda number: (self.epochs[number - 1].merit, number))

    def finished(self, settings: Settings) -> bool:
        if len(self.epochs) >= settings.epochs:
            return True
        working = [at for at, epoch in enumerate(self.epochs) if epoch.merging or settings.flat]
        if not working:
            return False
        merits = [epoch.merit for epoch in self.epochs]
        return len(merits) - 1 - max(working[0], merits.index(max(merits))) >= settings.patience

    def to_list(self) -> list[dict[str, Any]]:
        return [asdict(epoch) for epoch in self.epochs]

    @classmethod
    def from_list(cls, epochs: list[dict[str, Any]]) -> Self:
        return cls(
            [
                Epoch(e["loss"], e["seconds"], Counts(**e["strict"]), Counts(**e["discontinuous"]))
                for e in epochs
            ]
        )
