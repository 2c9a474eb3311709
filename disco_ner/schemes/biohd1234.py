"""Tang et al.'s BIOHD1234, in which a D run names its partner.

D1 is the nearest head on the left, and D3 on the right. D2 is the nearest D run on the left, and D4
on the right. Chains of partners are followed, so a mention can have three segments or more.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from disco_ner.schemes import biohd
from disco_ner.schemes.biohd import HEAD, PART, SPELLING
from disco_ner.schemes.runs import Shape, nearest, of_kind

# For a partner that is a head or not, and on the left or not.
_KINDS = {(True, True): "D1", (False, True): "D2", (True, False): "D3", (False, False): "D4"}


def encode(length: int, shapes: Iterable[Shape]) -> list[str]:
    owners = biohd.runs_of(shapes)
    runs = []
    for run in owners:
        if run.kind == PART:
            fellows = [other for other in owners if owners[run][0] in owners[other]]
            at, heads = fellows.index(run), of_kind(fellows, HEAD)
            leftwards = nearest(run, heads) < run if heads else at > 0
            partner = fellows[at - 1 if leftwards else at + 1]
            run = replace(run, kind=_KINDS[partner.kind == HEAD, leftwards])
        runs.append(run)
    return SPELLING.tags(length, runs)


def decode(tags: Sequence[str]) -> set[Shape]:
    """Read mentions from tags, by joining each D run to its partner. One with no partner is dropped."""
    runs = SPELLING.runs(tags)
    heads, parts = of_kind(runs, HEAD), of_kind(runs, *_KINDS.values())
    groups = {part: [part] for part in parts}
    for (to_head, leftwards), kind in _KINDS.items():
        for part in of_kind(parts, kind):
            if side := [
                other
                for other in (heads if to_head else parts)
                if other != part and (other < part) == leftwards
            ]:
                partner = nearest(part, side)
                group = [*groups[part], *groups.get(partner, [partner])]
                groups |= {member: group for member in group if member.kind != HEAD}
    return biohd.mentions(runs, list({tuple(group) for group in groups.values() if len(group) > 1}))
