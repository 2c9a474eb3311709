"""Dirkson et al.'s FuzzyBIO: plain BIO after each mention's gaps are filled, and overlapping ones fused."""

from collections.abc import Iterable

from disco_ner.schemes.bio import SPELLING
from disco_ner.schemes.runs import Run, Shape


def encode(length: int, shapes: Iterable[Shape]) -> list[str]:
    runs: list[Run] = []
    for start, end in sorted((shape[0][0], shape[-1][1]) for shape in shapes):
        if runs and start < runs[-1].end:
            start, end = runs[-1].start, max(end, runs.pop().end)
        runs.append(Run(start, end, ""))
    return SPELLING.tags(length, runs)
