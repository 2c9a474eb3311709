"""Tools that mark only runs of text join an entity's fragments with a relation, in a chain."""

from collections.abc import Mapping, Sequence

from disco_ner.core import DiscoError
from disco_ner.io.tables import plain

_USUAL_RELATIONS = ("fragment", "continues", "discontinuous", "sameentity")
_MOST_STEPS = 100_000  # in following one note's chains, whose number can double with each region


def joins_fragments(relation: str) -> bool:
    return plain(relation) in _USUAL_RELATIONS


def chains(regions: Sequence[str], following: Mapping[str, Sequence[str]], place: str) -> list[list[str]]:
    """Each path from a region that no arrow enters to one that none leaves."""
    entered = {key for keys in following.values() for key in keys}
    waiting, found, steps = [[key] for key in regions if key not in entered], [], 0
    while waiting and steps < _MOST_STEPS + len(regions):
        chain = waiting.pop()
        steps += len(chain)
        waiting += ([*chain, key] for key in following.get(chain[-1], ()))
        if not following.get(chain[-1]):
            found.append(chain)
    if waiting or {key for chain in found for key in chain} != set(regions):
        raise DiscoError(f"{place}: the relations run in a circle, or make too many chains. Delete some.")
    return found
