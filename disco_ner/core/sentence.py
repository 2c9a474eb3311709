"""Sentences and their mentions, in token offsets. This is all that a model sees."""

from dataclasses import dataclass, field
from math import comb

Segment = tuple[int, int]
"""A half-open range of tokens."""


@dataclass(frozen=True, order=True)
class Mention:
    """A labelled series of segments, in order, with at least one token between neighbours."""

    segments: tuple[Segment, ...]
    label: str
    score: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    mentions: tuple[Mention, ...] = ()
    note_kind: str = ""
    section: str = ""


def reach(segments: int, size: int, budget: int) -> int:
    """How many of the segments that follow it a segment may be joined to, in a candidate of `size`.

    A sentence's candidates grow as a power of its segments. Where they would pass `budget`, only
    near neighbours are combined.
    """
    if size == 1 or comb(segments, size) <= budget:
        return segments
    return max(1, int((budget / segments) ** (1 / (size - 1))))
