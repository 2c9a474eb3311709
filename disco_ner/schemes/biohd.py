"""Tang et al.'s BIOHD.

Shared tokens are a head (HB, HI). The other tokens of a discontinuous or overlapping mention are
DB and DI, and the rest B and I.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from disco_ner.schemes.runs import Run, Shape, Spelling, join, nearest, of_kind, pieces

SPELLING = Spelling(kind_first=True)
PLAIN, HEAD, PART = "", "H", "D"


def runs_of(shapes: Iterable[Shape]) -> dict[Run, list[Shape]]:
    """Each run, in order, with the mentions that it belongs to."""
    return {
        Run(*piece, HEAD if len(owners) > 1 else PLAIN if owners == [(piece,)] else PART): owners
        for piece, owners in pieces(shapes).items()
    }


def encode(length: int, shapes: Iterable[Shape]) -> list[str]:
    return SPELLING.tags(length, runs_of(shapes))


def decode(tags: Sequence[str]) -> set[Shape]:
    """Each D run joins its nearest head. With no head, the D runs are one mention."""
    runs = SPELLING.runs(tags)
    heads, parts = of_kind(runs, HEAD), of_kind(runs, PART)
    return mentions(runs, [[part, nearest(part, heads)] for part in parts] if heads else [parts])


def mentions(runs: Sequence[Run], groups: Sequence[Sequence[Run]]) -> set[Shape]:
    """The groups and the plain runs. A head is in two mentions, so one that is used less stands alone too."""
    uses = Counter(run for group in groups for run in set(group))
    alone = [[run] for run in runs if run.kind == PLAIN or (run.kind == HEAD and uses[run] < 2)]
    return {join(group) for group in (*groups, *alone) if group}
