"""The words around an entity, to show beside it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from disco_ner.core import Fragment

_BLANK = re.compile(r"[\s\0]+")


def snippet(text: str, fragments: Sequence[Fragment], reach: int) -> list[str]:
    """Whole words within `reach` characters, on one line. Every second piece is a fragment."""
    start, end = max(0, fragments[0][0] - reach), min(len(text), fragments[-1][1] + reach)
    edges = [start, *(at for fragment in fragments for at in fragment), end]
    pieces = [_BLANK.sub(" ", text[left:right]) for left, right in pairwise(edges)]
    pieces[0] = pieces[0].partition(" ")[2] if start else pieces[0].lstrip()
    pieces[-1] = pieces[-1].rpartition(" ")[0] if end < len(text) else pieces[-1].rstrip()
    return pieces
