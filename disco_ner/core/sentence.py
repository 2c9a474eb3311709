"""Sentences and their mentions, in token offsets. This is all that a model sees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import comb
from typing import Any

Segment = tuple[int, int]
"""A half-open range of tokens."""

Judgement = tuple[Mapping[str, Any], Mapping[str, float]]
"""The attributes that a model gives one mention, and the probability of each."""


@dataclass(frozen=True, order=True, slots=True)
class Mention:
    """An entity counted in tokens: a label and its segments, in order, with a gap between each two.

    `evidence` is the model's raw probabilities for it, which calibration turns into its `score`.
    """

    segments: tuple[Segment, ...]
    label: str
    score: float | None = field(default=None, compare=False)
    evidence: tuple[float, ...] = field(default=(), compare=False)

    @property
    def tokens(self) -> set[int]:
        return {token for start, end in self.segments for token in range(start, end)}


@dataclass(frozen=True)
class Sentence:
    """The words that a model reads, and in training their gold mentions.

    `attached` holds the indices of the words that have no space before them.
    """

    words: tuple[str, ...]
    mentions: tuple[Mention, ...] = ()
    note_kind: str = ""
    section: str = ""
    attached: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Context:
    """A sentence whose mentions are to be given attributes, with what lies around it.

    `sections` has a description of each mention's section, as features such as "section family". `before`
    and `after` are some words of the neighbouring sentences.
    """

    words: Sequence[str]
    mentions: Sequence[Mention]
    sections: Sequence[Sequence[str]]
    before: Sequence[str]
    after: Sequence[str]


def reach(segments: int, size: int, budget: int) -> int:
    """How many of its followers a segment may be joined to, so that a sentence's candidates fit a budget.

    The sentence has `segments` segments, and a candidate has `size` of them. If all such combinations would
    pass `budget`, only near neighbours are combined.
    """
    if size == 1 or comb(segments, size) <= budget:
        return segments
    return max(1, int((budget / segments) ** (1 / (size - 1))))


def half_overlapping(first: int, last: int, size: int) -> Iterator[tuple[Segment, Segment]]:
    """Cut a range into windows of `size` that overlap by half, and yield each with its core.

    A core is the middle of a window, where there is context on both sides. Every position is in one core.
    """
    start = core_start = first
    while start + size < last:
        core_end = start + (size + size // 2) // 2
        yield (start, start + size), (core_start, core_end)
        start, core_start = start + size // 2, core_end
    yield (start, last), (core_start, last)
