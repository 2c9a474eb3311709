"""What the tag schemes share: runs of tokens, which a tag opens with B and goes on with I."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from disco_ner.core import Segment

Shape = tuple[Segment, ...]
"""A mention without its label."""

OUTSIDE = "O"


@dataclass(frozen=True, order=True)
class Run:
    """Consecutive tokens with one kind of tag, such as H for a head. Plain B and I have the kind ""."""

    start: int
    end: int
    kind: str

    def distance(self, other: "Run") -> int:
        """The number of tokens between two runs, which is negative if they overlap."""
        return max(self.start - other.end, other.start - self.end)


@dataclass(frozen=True)
class Spelling:
    """Whether a scheme writes a run's kind before its B or I (HB), or after (BH)."""

    kind_first: bool

    def tag(self, kind: str, opens: bool) -> str:
        position = "B" if opens else "I"
        return kind + position if self.kind_first else position + kind

    def parse(self, tag: str) -> tuple[str, bool]:
        position, kind = (tag[-1], tag[:-1]) if self.kind_first else (tag[0], tag[1:])
        return kind, position == "B"

    def tags(self, length: int, runs: Iterable[Run]) -> list[str]:
        tags = [OUTSIDE] * length
        for run in runs:
            tags[run.start : run.end] = [self.tag(run.kind, at == 0) for at in range(run.end - run.start)]
        return tags

    def runs(self, tags: Sequence[str]) -> list[Run]:
        """An I tag that follows nothing of its kind opens a run."""
        runs: list[Run] = []
        for at, tag in enumerate(tags):
            if tag != OUTSIDE:
                kind, opens = self.parse(tag)
                goes_on = not opens and runs and (runs[-1].end, runs[-1].kind) == (at, kind)
                runs.append(Run(runs.pop().start if goes_on else at, at + 1, kind))
        return runs

    def may_follow(self, previous: str, tag: str) -> bool:
        if tag == OUTSIDE or self.parse(tag)[1]:
            return True
        return previous != OUTSIDE and self.parse(previous)[0] == self.parse(tag)[0]


def pieces(shapes: Iterable[Shape]) -> dict[Segment, list[Shape]]:
    """The longest ranges whose tokens all belong to the same mentions, in order, with those mentions."""
    owners: dict[int, list[Shape]] = {}
    for shape in sorted(set(shapes)):
        for start, end in shape:
            for token in range(start, end):
                owners.setdefault(token, []).append(shape)
    ranges: list[Segment] = []
    for token in sorted(owners):
        ranges.append((ranges.pop()[0] if owners.get(token - 1) == owners[token] else token, token + 1))
    return {piece: owners[piece[0]] for piece in ranges}


def join(runs: Iterable[Run]) -> Shape:
    """The mention that these runs make, those that touch being one segment."""
    segments: list[Segment] = []
    for run in sorted(set(runs)):
        segments.append(
            (segments.pop()[0] if segments and segments[-1][1] == run.start else run.start, run.end)
        )
    return tuple(segments)


def nearest(run: Run, others: Iterable[Run]) -> Run:
    """The run among `others` that is nearest to this one. Of two as near, the one on the right."""
    return min(others, key=lambda other: (run.distance(other), -other.start))


def of_kind(runs: Iterable[Run], *kinds: str) -> list[Run]:
    return [run for run in runs if run.kind in kinds]
