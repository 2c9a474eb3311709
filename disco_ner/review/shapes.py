"""The edits that change which words an entity has. An entity is here the set of its words' numbers."""

from collections.abc import Collection
from itertools import groupby

from disco_ner.core import DiscoError, Segment

Words = frozenset[int]


def runs(words: Collection[int]) -> list[Segment]:
    groups = (list(group) for _, group in groupby(enumerate(sorted(words)), lambda pair: pair[1] - pair[0]))
    return [(group[0][1], group[-1][1] + 1) for group in groups]


def shared(entity: Words, selected: Words) -> Words:
    """A second entity, in which the selected words take the place of the first one's nearer end.

    From "knee pain" and "hip" it makes "hip pain". They replace a whole fragment if there are several.
    """
    if entity & selected or (len(entity) < 2):
        return entity | selected if not entity & selected else selected
    before, parts = min(selected) < min(entity), runs(entity)
    nearer = parts[0 if before else -1]
    count = nearer[1] - nearer[0] if len(parts) > 1 else min(len(selected), len(entity) - 1)
    return selected | frozenset(sorted(entity, reverse=not before)[count:])


def moved(entity: Words, near: int, *, start: bool, by: int, limit: int) -> Words:
    """With the start or the end of the fragment that is nearest a word moved by one word."""
    first, end = min(runs(entity), key=lambda run: max(run[0] - near, near + 1 - run[1]))
    new = (first + by, end) if start else (first, end + by)
    if not 0 <= new[0] < new[1] <= limit:
        raise DiscoError("That boundary cannot move any further.")
    return (entity - frozenset(range(first, end))) | frozenset(range(*new))
