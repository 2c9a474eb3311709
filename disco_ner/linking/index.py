"""A terminology made ready for searching."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from disco_ner.linking.names import Names
from disco_ner.linking.sparse import SparseIndex
from disco_ner.linking.terminology import Terminology

if TYPE_CHECKING:
    from disco_ner.linking.dense import DenseIndex


@dataclass(frozen=True)
class Index:
    """A terminology's names, and what scores a mention against them. Only a trained linker has `dense`.

    `folds` maps each concept id that a mapping covers to the id that replaces it.
    """

    names: Names
    sparse: SparseIndex
    folds: Mapping[str, str]
    dense: "DenseIndex | None" = None

    @classmethod
    def of(cls, terminology: Terminology, folds: Mapping[str, str]) -> Self:
        names = Names.of(terminology)
        return cls(names, SparseIndex.of(names.texts), folds)

    def scores(self, texts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """For each clean text, its likeness to every name, at most 1."""
        if not texts:
            return
        sparse = self.sparse.scores(texts)
        for scores in self.dense.scores(texts, sparse) if self.dense else sparse:
            yield scores.round(4, out=scores)  # so that rounding noise breaks no tie and misses no threshold
