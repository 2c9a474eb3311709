"""Sentences and their mentions, in token offsets. This is all that a model sees."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import comb

Segment = tuple[int, int]
"""A half-open range of tokens."""


@dataclass(frozen=True, order=True)
class Mention:
    """A labelled series of segments, in order, with at least one token between neighbours.

    `evidence` is the probabilities that a model has for it, from which calibration makes its `score`.
    """

    segments: tuple[Segment, ...]
    label: str
    score: float | None = field(default=None, compare=False)
    evidence: tuple[float, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Sentence:
    """`attached` numbers the words that have no space before them."""

    words: tuple[str, ...]
    mentions: tuple[Mention, ...] = ()
    note_kind: str = ""
    section: str = ""
    attached: frozenset[int] = frozenset()


def reach(segments: int, size: int, budget: int) -> int:
    """How many of the segments that follow it a segment may be joined to, in a candidate of `size`.

    A sentence's candidates grow as a power of its segments. Where they would pass `budget`, only
    near neighbours are combined.
    """
    if size == 1 or comb(segments, size) <= budget:
        return segments
    return max(1, int((budget / segments) ** (1 / (size - 1))))


def half_overlapping(first: int, last: int, size: int) -> Iterator[tuple[Segment, Segment]]:
    """Windows of `size` over a range, each with its core. The cores part the range between them."""
    start = core_start = first
    while start + size < last:
        core_end = start + (size + size // 2) // 2
        yield (start, start + size), (core_start, core_end)
        start, core_start = start + size // 2, core_end
    yield (start, last), (core_start, last)
