"""A batch of sentences laid end to end, so that most of the work spends nothing on padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class Packing:
    """Where each of a batch's N tokens lies in its B sentences, the longest of which has L."""

    lengths: Tensor  # [B]
    sentence: Tensor  # [N] which sentence
    position: Tensor  # [N] where in it
    room: Tensor  # [N] tokens from this one to the sentence's end, itself included
    longest: int

    @classmethod
    def of(cls, lengths: Sequence[int], device: torch.device | str = "cpu") -> Self:
        sizes = torch.tensor(lengths, device="cpu")
        sentence = torch.repeat_interleave(sizes)
        position = torch.arange(len(sentence), device="cpu") - (sizes.cumsum(0) - sizes)[sentence]
        parts = (sizes, sentence, position, sizes[sentence] - position)
        sizes, sentence, position, room = (part.to(device) for part in parts)
        return cls(sizes, sentence, position, room, max(lengths))

    def pad(self, values: Tensor, *, reverse: bool = False) -> Tensor:
        """From tokens end to end, [N, ...], to zero-padded sentences, [B, L, ...], each reversed if asked."""
        rows = values.new_zeros(len(self.lengths) * self.longest, *values.shape[1:])
        return rows.index_copy(0, self._slots(reverse), values).unflatten(0, (-1, self.longest))

    def unpad(self, padded: Tensor, *, reverse: bool = False) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._slots(reverse))

    def by_step(self) -> tuple[tuple[Tensor, Tensor], list[int]]:
        """The tokens as an LSTM meets them, rightwards and leftwards; and how many it meets at each step.

        Within a step the longest sentence comes first, so those that have ended are always at the end.
        """
        sizes = torch.bincount(self.position)
        rank = self.lengths.argsort(descending=True, stable=True).argsort()
        slots = (sizes.cumsum(0) - sizes)[self.position] + rank[self.sentence]
        rightwards = torch.empty_like(slots).index_copy_(0, slots, torch.arange(len(slots)))
        return (rightwards, rightwards + (self.room - 1 - self.position)[rightwards]), sizes.tolist()

    def _slots(self, reverse: bool) -> Tensor:
        return self.sentence * self.longest + (self.room - 1 if reverse else self.position)
