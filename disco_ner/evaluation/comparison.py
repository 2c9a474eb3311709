"""Several systems on one gold corpus: how sure each score is, and whether two differ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disco_ner.core import DiscoError, Document
from disco_ner.corpus.subsets import Unannotated, annotated_only
from disco_ner.evaluation.counts import Counts, Figures
from disco_ner.evaluation.scores import RULES, paired

ROWS = {name: rule for name, rule in RULES.items() if name != "relaxed"}
_DRAWS_AT_ONCE = 100


@dataclass(frozen=True)
class Estimate:
    """A system's score, and how sure it is.

    `interval` holds 95% of the F1 scores of resampled corpora. `p_value` is against the first system.
    """

    counts: Counts
    interval: tuple[float, float]
    p_value: float | None

    def to_dict(self) -> dict[str, Any]:
        return self.counts.to_dict() | {"interval": list(self.interval), "p_value": self.p_value}


@dataclass(frozen=True)
class Comparison(Figures):
    documents: int
    samples: int
    systems: Mapping[str, Mapping[str, Estimate]]


def compare(
    gold: Iterable[Document],
    systems: Mapping[str, Iterable[Document]],
    *,
    labels: str | Sequence[str] | None = None,
    unannotated: Unannotated = "refuse",
    samples: int = 10_000,
    seed: int = 1,
) -> Comparison:
    """Score each system, with a confidence interval and a p-value against the first system.

    The intervals are bootstrapped over documents, and the test is a two-sided paired randomisation test.
    """
    gold = list(gold)
    usable = annotated_only(gold, unannotated, "gold")
    skipped = {document.id for document in gold} - {document.id for document in usable}
    tallies = {}  # [documents, rows, 3] each
    for name, predicted in systems.items():
        try:
            pairs = paired(usable, (d for d in predicted if d.id not in skipped), labels)
        except DiscoError as error:
            raise DiscoError(f"Scoring {name}: {error}") from None
        pairs.sort(key=lambda pair: pair[0].id)
        counts = [[rule(truth.entities, guess.entities) for rule in ROWS.values()] for truth, guess in pairs]
        tallies[name] = np.array([[(c.tp, c.fp, c.fn) for c in row] for row in counts], dtype=np.float64)

    estimates = {}
    for position, (name, tally) in enumerate(tallies.items()):
        low, high = _interval(tally, samples, seed).tolist()
        first = next(iter(tallies.values()))
        p_values = _p_values(tally, first, samples, seed).tolist() if position else [None] * len(ROWS)
        totals = tally.sum(0).astype(int).tolist()
        estimates[name] = {
            row: Estimate(Counts(*totals[i]), (low[i], high[i]), p_values[i]) for i, row in enumerate(ROWS)
        }
    return Comparison(len(usable), samples, estimates)


def _interval(tally: NDArray[np.float64], samples: int, seed: int) -> NDArray[np.float64]:
    rng, documents = np.random.default_rng(seed), len(tally)
    draws = (rng.multinomial(documents, [1 / documents] * documents, size) for size in _sizes(samples))
    scores = np.concatenate([_f1(np.tensordot(times, tally, 1)) for times in draws])
    return np.percentile(scores, [2.5, 97.5], axis=0)


def _p_values(
    one: NDArray[np.float64], other: NDArray[np.float64], samples: int, seed: int
) -> NDArray[np.float64]:
    """How often swapping two systems' answers on random documents gives at least their real gap in F1."""
    rng, ones, others = np.random.default_rng(seed), one.sum(0), other.sum(0)
    observed, as_far = np.abs(_f1(ones) - _f1(others)), np.ones(len(ROWS))
    for size in _sizes(samples):
        moved = np.tensordot(rng.integers(2, size=(size, len(one))), other - one, 1)
        as_far += (np.abs(_f1(ones + moved) - _f1(others - moved)) >= observed - 1e-12).sum(0)
    return as_far / (samples + 1)


def _f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return 2 * counts[..., 0] / np.maximum(counts[..., 0] + counts.sum(-1), 1)


def _sizes(samples: int) -> list[int]:
    return [min(_DRAWS_AT_ONCE, samples - done) for done in range(0, samples, _DRAWS_AT_ONCE)]
