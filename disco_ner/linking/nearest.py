"""Finding the names whose vectors are nearest to a mention's, without trying them all.

A large terminology's names are grouped into cells by k-means, and only the cells nearest the mention are
searched. A vector library would do the same, but takes longer to import than all our start-up may.
"""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray

from disco_ner.linking.encoder import Floats, unit
from disco_ner.linking.names import Lean

_SEARCHED_WHOLE, _CELLS_SEARCHED = 8000, 12
_ROUNDS, _SAMPLED_FOR_A_CELL, _AT_ONCE = 6, 100, 8192


@dataclass(frozen=True)
class Nearest(Lean):
    """`vectors` [N, D] are those of the `names` [N], in order of their `cells` [N]."""

    vectors: NDArray[np.float16]
    names: NDArray[np.int32]
    cells: NDArray[np.int32]

    @classmethod
    def of(cls, vectors: NDArray[np.float16], names: NDArray[np.int32]) -> Self:
        cells = np.zeros(len(names), np.int32)
        if len(names) > _SEARCHED_WHOLE:
            count, rng = isqrt(len(names)) // 2, np.random.default_rng(1)
            sample = vectors[rng.permutation(len(names))[: count * _SAMPLED_FOR_A_CELL]].astype(np.float32)
            centres = sample[:count].copy()
            for _ in range(_ROUNDS):
                np.add.at(centres, (sample @ centres.T).argmax(1), sample)
                centres = unit(centres)
            for at in range(0, len(names), _AT_ONCE):
                cells[at : at + _AT_ONCE] = (vectors[at : at + _AT_ONCE] @ centres.T).argmax(1)
        order = cells.argsort(kind="stable")
        return cls(vectors[order], names[order], cells[order])

    def only(self, wanted: NDArray[np.bool_]) -> Self:
        """The same, for the names in a mask."""
        kept = wanted[self.names]
        return type(self)(self.vectors[kept], self.names[kept], self.cells[kept])

    @cached_property
    def _blocks(self) -> tuple[list[tuple[NDArray[np.float16], NDArray[np.int32]]], Floats]:
        """Each cell's vectors and names, and the cells' centres."""
        starts = np.flatnonzero(np.diff(self.cells)) + 1
        vectors = np.split(self.vectors, starts)
        centres = unit(np.stack([block.astype(np.float32).sum(0) for block in vectors]))
        return list(zip(vectors, np.split(self.names, starts), strict=True)), centres

    def search(self, queries: Floats, count: int) -> tuple[NDArray[np.int32], Floats]:
        """The nearest names [Q, count] and their cosines, best first. Where names run out, they are -1."""
        blocks, centres = self._blocks
        searched = (-queries @ centres.T).argsort(1)[:, :_CELLS_SEARCHED]
        names = np.full((*searched.shape, count), -1, np.int32)
        cosines = np.full(names.shape, -1, np.float32)
        for cell in np.unique(searched).tolist():
            (asking, turn), (vectors, own) = np.nonzero(searched == cell), blocks[cell]
            scores, kept = queries[asking] @ vectors.astype(np.float32).T, min(count, len(own))
            best = scores.argpartition(-kept, 1)[:, -kept:] if kept else scores.astype(int)
            names[asking, turn, :kept] = own[best]
            cosines[asking, turn, :kept] = scores[np.arange(len(best))[:, None], best]
        # Rounded, since the last digits depend on what else is in the batch.
        flat = names.reshape(len(queries), -1), cosines.reshape(len(queries), -1).round(4)
        order = np.lexsort((flat[0], -flat[1]))[:, :count]
        return np.take_along_axis(flat[0], order, 1), np.take_along_axis(flat[1], order, 1)
