"""Scoring a mention against every name: BioSyn's way, and that of the linkers of format version 1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from disco_ner.linking.names import Filter, Match, Names
from disco_ner.linking.sparse import SparseIndex
from disco_ner.linking.terminology import Terminology

if TYPE_CHECKING:
    from disco_ner.linking.dense import DenseIndex

_SAME = 0.999


@dataclass(frozen=True)
class Index:
    """A terminology's names, and what scores a mention against them. Only a trained linker has `dense`.

    `folds` maps each concept id that a mapping covers to the id that replaces it. `calibration` is the slope
    and intercept that turn a score into the log-odds that its concept is right.
    """

    names: Names
    sparse: SparseIndex
    folds: Mapping[str, str]
    dense: "DenseIndex | None" = None
    calibration: Sequence[float] = ()
    details: Sequence[Mapping[str, Any]] = ()

    least_probability: ClassVar = 0.5

    @property
    def calibrated(self) -> bool:
        return bool(self.calibration)

    @classmethod
    def of(cls, terminology: Terminology, folds: Mapping[str, str]) -> Self:
        names = Names.of(terminology)
        details = [concept.details for concept in terminology.concepts.values()]
        return cls(names, SparseIndex.of(names.texts), folds, details=details)

    def matches(self, keys: Sequence[str], count: int, allowed: Filter | None) -> list[list[Match]]:
        """For each key, its best concepts. An abbreviation, which is in capitals, matches only itself."""
        return [
            [
                Match(concept, score, self._probability(score))
                for concept, score in self.names.best_concepts(scores, count, allowed)
                if not key.isupper() or score > _SAME
            ]
            for key, scores in zip(keys, self.scores([key.lower() for key in keys]), strict=True)
        ]

    def _probability(self, score: float) -> float | None:
        if not self.calibration:
            return None
        slope, intercept = self.calibration
        return float(1 / (1 + np.exp(-slope * score - intercept)))

    def scores(self, texts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """For each clean text, its likeness to every name, at most 1."""
        if not texts:
            return
        sparse = self.sparse.scores(texts)
        for scores in self.dense.scores(texts, sparse) if self.dense else sparse:
            yield scores.round(4, out=scores)  # so that rounding noise breaks no tie and misses no threshold
