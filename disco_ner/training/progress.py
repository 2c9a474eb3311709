"""The record of a run's epochs: which is best, and when to stop."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from disco_ner.evaluation.counts import Counts
from disco_ner.settings.whole import AnySettings

DISCONTINUOUS_SHARE = 0.2  # of a recogniser's merit


@dataclass(frozen=True)
class DevCounts:
    """A recogniser's score on dev: the strict counts of all entities, and of the discontinuous ones."""

    strict: Counts
    discontinuous: Counts

    @property
    def merit(self) -> float:
        """The one number by which epochs and thresholds are chosen. Higher is better."""
        return (1 - DISCONTINUOUS_SHARE) * self.strict.f1 + DISCONTINUOUS_SHARE * self.discontinuous.f1

    @property
    def merging(self) -> bool:
        """Whether the model has found a discontinuous dev entity, or there is none to find."""
        return self.strict.tp > 0 and (self.discontinuous.tp > 0 or self.discontinuous.fn == 0)

    def __str__(self) -> str:
        return f"dev F1 {100 * self.strict.f1:5.1f}  discontinuous {100 * self.discontinuous.f1:5.1f}"


@dataclass(frozen=True)
class DevAccuracy:
    """The share of dev mentions that get the right concept, or all their attributes right."""

    merit: float

    def __str__(self) -> str:
        return f"dev accuracy {100 * self.merit:5.1f}"


@dataclass(frozen=True)
class Epoch:
    """One epoch's record. `dev` is any score that has a `merit`, and that prints well in the log."""

    loss: float
    seconds: float
    dev: Any


@dataclass
class Progress:
    """The epochs of a run so far. It ends after epoch `last`, or `patience` epochs without a better score.

    Overall F1 looks fine for some epochs before a model first merges two segments. So with `awaits_merges`,
    patience is counted only from then. A run whose `first` epoch is 0 starts by scoring the weights that it
    was given.
    """

    last: int
    patience: float = float("inf")
    awaits_merges: bool = False
    first: int = 1
    keeps_last: bool = False
    epochs: list[Epoch] = field(default_factory=list)

    @classmethod
    def of(cls, settings: AnySettings, stored: list[dict[str, Any]] | None = None) -> Self:
        """A recogniser's run, with any epochs that `to_list` gave."""
        epochs = [
            Epoch(e["loss"], e["seconds"], DevCounts(Counts(**e["strict"]), Counts(**e["discontinuous"])))
            for e in stored or ()
        ]
        schedule = settings.schedule
        return cls(schedule.epochs, schedule.patience, not settings.contiguous_only, epochs=epochs)

    @property
    def best(self) -> int:
        """The number of the epoch to keep. Of equals the latest, which has learnt most."""
        if self.keeps_last:
            return self.first + len(self.epochs) - 1
        return max((epoch.dev.merit, number) for number, epoch in enumerate(self.epochs, self.first))[1]

    @property
    def finished(self) -> bool:
        if self.first + len(self.epochs) > self.last:
            return True
        working = [at for at, epoch in enumerate(self.epochs) if not self.awaits_merges or epoch.dev.merging]
        merits = [epoch.dev.merit for epoch in self.epochs]
        return bool(working) and len(merits) - 1 - max(working[0], merits.index(max(merits))) >= self.patience

    def to_list(self) -> list[dict[str, Any]]:
        return [{"loss": e.loss, "seconds": e.seconds, **asdict(e.dev)} for e in self.epochs]
