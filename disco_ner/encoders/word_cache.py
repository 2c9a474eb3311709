"""What prediction works out once for each distinct word."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
import torch
from torch import Tensor

_BYTES = 32 << 20
_LOCK = Lock()  # not the cache's own, which must stay fit to be pickled


class WordCache:
    """Rows [2, W, 4H] by word, in bounded memory. When it is full, the rarer half is forgotten."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._numbers: dict[str, int] = {}
        self._rows, self._uses, self._version = torch.empty(2, 0, 0), np.zeros(0, np.int64), 0

    def rows(self, words: Sequence[str], version: int, work_out: Callable[[list[str]], Tensor]) -> Tensor:
        """For distinct words. All is forgotten when the weights' `version` changes."""
        with _LOCK:
            if version != self._version:
                self.clear()
                self._version = version
            if new := [word for word in words if word not in self._numbers]:
                self._add(new, work_out(new), words)
            numbers = np.fromiter(map(self._numbers.__getitem__, words), np.int64, len(words))
            self._uses[numbers] += 1
            return self._rows.index_select(1, torch.from_numpy(numbers))

    @torch.inference_mode(False)  # or the table could not be written to outside that mode
    def _add(self, words: Sequence[str], rows: Tensor, wanted: Sequence[str]) -> None:
        if len(self._numbers) + len(words) > len(self._uses):
            room = max(_BYTES // rows[:, 0].nbytes, 2 * len(wanted))
            self._uses[[self._numbers[word] for word in wanted if word in self._numbers]] += 1 << 30
            known, kept = list(self._numbers), (-self._uses[: len(self._numbers)]).argsort()[: room // 2]
            table, uses = rows.new_empty(2, room, rows.shape[2]), np.zeros(room, np.int64)
            if known:
                table[:, : len(kept)], uses[: len(kept)] = (
                    self._rows[:, kept],
                    self._uses[kept] % (1 << 30) // 2,
                )
            self._numbers, self._rows, self._uses = (
                {known[old]: at for at, old in enumerate(kept)},
                table,
                uses,
            )
        first = len(self._numbers)
        self._rows[:, first : first + len(words)] = rows
        self._numbers.update(zip(words, range(first, first + len(words)), strict=True))
