"""Plain BIO, which cannot express a gap: a discontinuous mention is ignored, or tagged part by part.

Of mentions that overlap, the longest stays.
"""

from collections.abc import Iterable, Sequence

from disco_ner.schemes.runs import Run, Shape, Spelling, join

SPELLING = Spelling(kind_first=False)


def encode_contiguous(length: int, shapes: Iterable[Shape]) -> list[str]:
    """Ignore discontinuous mentions."""
    return encode_fragments(length, (shape for shape in shapes if len(shape) == 1))


def encode_fragments(length: int, shapes: Iterable[Shape]) -> list[str]:
    """Tag each segment as a mention of its own."""
    segments = {Run(start, end, "") for shape in shapes for start, end in shape}
    kept: list[Run] = []
    for run in sorted(segments, key=lambda run: (run.start - run.end, run.start)):
        if all(run.distance(other) >= 0 for other in kept):
            kept.append(run)
    return SPELLING.tags(length, kept)


def decode(tags: Sequence[str]) -> set[Shape]:
    return {join([run]) for run in SPELLING.runs(tags)}
