"""The seven tags of Wang & Lu's CRF baseline, and Muis & Lu's two ways to read them.

Shared tokens are a head (BH, IH). The rest are B and I in a contiguous mention, and a body (BD, ID)
in a discontinuous one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from disco_ner.core import reach
from disco_ner.core.errors import warn_of_crowding
from disco_ner.schemes.runs import Run, Shape, Spelling, join, nearest, of_kind, pieces

SPELLING = Spelling(kind_first=False)
_PLAIN, _HEAD, _BODY = "", "H", "D"


def encode(length: int, shapes: Iterable[Shape]) -> list[str]:
    runs = [
        Run(*piece, _HEAD if len(owners) > 1 else _BODY if len(owners[0]) > 1 else _PLAIN)
        for piece, owners in pieces(shapes).items()
    ]
    return SPELLING.tags(length, runs)


def decode_enough(tags: Sequence[str]) -> set[Shape]:
    """As few mentions as explain the tags: each body is used once, and each head twice."""
    runs = SPELLING.runs(tags)
    heads, bodies = of_kind(runs, _HEAD), of_kind(runs, _BODY)
    groups = _contiguous(runs)
    uses = Counter(run for group in groups for run in group)
    for head in heads:
        for _ in range(2 - uses[head]):
            partner = [nearest(head, bodies)] if bodies else []
            bodies = [body for body in bodies if body not in partner]
            groups.append([head, *partner])
    pairs = [bodies[at : at + 2] for at in range(0, len(bodies), 2)]
    if len(bodies) % 2:
        if heads:
            pairs[-1].append(nearest(bodies[-1], heads))
        elif len(pairs) > 1:
            pairs[-2:] = [pairs[-2] + pairs[-1]]
    return {join(group) for group in (*groups, *pairs)}


def decode_all(tags: Sequence[str], budget: int) -> set[Shape]:
    """The contiguous mentions, and every two or three heads or bodies, up to `budget` of each size."""
    runs = SPELLING.runs(tags)
    parts = of_kind(runs, _HEAD, _BODY)
    groups = _contiguous(runs)
    for size in (2, 3):
        step = reach(len(parts), size, budget)
        if step < len(parts):
            warn_of_crowding()
        groups += [[parts[i] for i in chain] for chain in _chains(len(parts), size, step)]
    return {join(group) for group in groups}


def _contiguous(runs: Sequence[Run]) -> list[list[Run]]:
    """Each plain run with the heads that touch it."""
    heads = of_kind(runs, _HEAD)
    return [[run, *(head for head in heads if run.distance(head) == 0)] for run in of_kind(runs, _PLAIN)]


def _chains(count: int, size: int, step: int) -> Iterator[tuple[int, ...]]:
    """Rising indices below `count`, each at most `step` past the one before."""
    if size == 1:
        yield from ((index,) for index in range(count))
        return
    for chain in _chains(count, size - 1, step):
        yield from ((*chain, index) for index in range(chain[-1] + 1, min(count, chain[-1] + step + 1)))
