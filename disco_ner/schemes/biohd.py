"""Tang et al.'s BIOHD.

Shared tokens are a head (HB, HI). The other tokens of a discontinuous or overlapping mention are
DB and DI, and the rest B and I. A mention with no head goes on after its gap with DI, as in
Dirkson et al.'s Table 1.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from disco_ner.schemes.runs import Run, Shape, Spelling, join, nearest, of_kind, pieces

SPELLING = Spelling(kind_first=True)
PLAIN, HEAD, PART = "", "H", "D"
_GOES_ON = SPELLING.tag(PART, opens=False)


def runs_of(shapes: Iterable[Shape]) -> dict[Run, list[Shape]]:
    """Each run, in order, with the mentions that it belongs to."""
    return {
        Run(*piece, HEAD if len(owners) > 1 else PLAIN if owners == [(piece,)] else PART): owners
        for piece, owners in pieces(shapes).items()
    }


def encode(length: int, shapes: Iterable[Shape]) -> list[str]:
    owners = runs_of(shapes)
    tags = SPELLING.tags(length, owners)
    with_head = {shape for head in of_kind(owners, HEAD) for shape in owners[head]}
    for previous, part in pairwise(of_kind(owners, PART)):
        if owners[part] == owners[previous] and owners[part][0] not in with_head:
            tags[part.start] = _GOES_ON
    return tags


def decode(tags: Sequence[str]) -> set[Shape]:
    """A D run that opens with DI extends the one before. Each other D run joins its nearest head,
    and with no head they are one mention."""
    runs = SPELLING.runs(tags)
    chains: list[list[Run]] = []
    for part in of_kind(runs, PART):
        chains.append([*(chains.pop() if chains and tags[part.start] == _GOES_ON else []), part])
    heads, lone = of_kind(runs, HEAD), [chain[0] for chain in chains if len(chain) == 1]
    joined = [[part, nearest(part, heads)] for part in lone] if heads else [lone]
    return mentions(runs, [*joined, *(chain for chain in chains if len(chain) > 1)])


def may_follow(previous: str, tag: str) -> bool:
    return tag == _GOES_ON or SPELLING.may_follow(previous, tag)


def mentions(runs: Sequence[Run], groups: Sequence[Sequence[Run]]) -> set[Shape]:
    """The mentions that the groups of runs make, and one for each plain run.

    A head is shared by at least two mentions, so one that is in fewer groups is also a mention alone.
    """
    uses = Counter(run for group in groups for run in set(group))
    alone = [[run] for run in runs if run.kind == PLAIN or (run.kind == HEAD and uses[run] < 2)]
    return {join(group) for group in (*groups, *alone) if group}
