"""The combinations of segments that the second stage decides on."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from disco_ner.core import reach
from disco_ner.structures.packing import Packing


@dataclass(frozen=True)
class Segments:
    """A batch's S segments, sorted by label, start and end. Tokens are counted through the whole batch."""

    label: Tensor
    start: Tensor
    end: Tensor

    @classmethod
    def of(cls, chosen: Tensor) -> Self:
        """The segments that are true in a table [N, c, K] of first token, length and label."""
        label, start, width = chosen.permute(2, 0, 1).nonzero().unbind(1)
        return cls(label, start, start + width + 1)

    @property
    def cells(self) -> tuple[Tensor, Tensor, Tensor]:
        """The segments as an index into an [N, c, K] table."""
        return self.start, self.end - self.start - 1, self.label


def covered(start: Tensor, end: Tensor, tokens: int) -> Tensor:
    """[N]: whether each token lies in one of these half-open ranges."""
    opened, closed = (torch.bincount(at, minlength=tokens + 1) for at in (start, end))
    return (opened - closed).cumsum(0)[:-1] > 0


def candidates(segments: Segments, packing: Packing, max_size: int, budget: int) -> tuple[list[Tensor], bool]:
    """For each size from 1, a [C, size] table of segment indices; and whether any were left out.

    A candidate's segments share a label and a sentence, are in order, and have a gap between
    them. A sentence gets every single segment and about `budget` at most of each larger size.
    """
    tokens = len(packing.room)
    order = segments.label * tokens + segments.start
    sentence_end = order + packing.room[segments.start]
    first = torch.searchsorted(order, segments.label * tokens + segments.end + 1)  # [S] first follower
    followers = (torch.searchsorted(order, sentence_end) - first).clamp(min=0)  # [S]
    sentence = packing.sentence[segments.start]
    crowds = torch.bincount(sentence).tolist()

    singles = torch.arange(len(order), device=order.device)[:, None]
    tables, pruned = [singles], False
    for size in range(2, max_size + 1):
        reaches = [reach(crowd, size, budget) for crowd in crowds]
        allowed = followers
        if reaches != crowds:
            allowed = torch.minimum(followers, torch.tensor(reaches, device=order.device)[sentence])
            pruned = pruned or bool((allowed < followers).any())
        table = singles
        for _ in range(size - 1):
            table = extend(table, first, allowed)
        tables.append(table)
    return tables, pruned


def extend(table: Tensor, first: Tensor, allowed: Tensor) -> Tensor:
    """Lengthen each row of a table by one segment, with a new row for each segment that may follow.

    The segments that may follow segment s are the `allowed[s]` that begin at index `first[s]`.
    """
    last = table[:, -1]
    counts = allowed[last]
    row = torch.repeat_interleave(counts)
    nth = torch.arange(len(row), device=row.device) - (counts.cumsum(0) - counts)[row]
    return torch.cat([table[row], (first[last[row]] + nth)[:, None]], 1)


def among(rows: Tensor, known: Tensor) -> Tensor:
    """[C]: whether each row of a [C, size] table of indices is also a row of `known`."""
    both = torch.cat([rows, known])
    names = both[:, 0]
    for column in both.unbind(1)[1:]:  # renumbering after each column keeps the numbers small
        names = (names * 2**31 + column).unique(return_inverse=True)[1]
    return torch.isin(names[: len(rows)], names[len(rows) :])
