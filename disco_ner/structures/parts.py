"""Candidates that share part of another segment, as "muscle … weakness" does in "muscle pain and weakness".

The first stage seldom proposes "muscle" there, since it is the merger that sees what it would be joined to.
"""

import torch
from torch import Tensor

from disco_ner.structures.candidates import Segments, extend
from disco_ner.structures.packing import Packing

_SURE_ENOUGH = 0.3  # a less likely segment lends no parts
_LONGEST_GAP, _MOST_PARTNERS = 12, 32


def lent(marginals: Tensor) -> tuple[Tensor, Tensor]:
    """[N, c, K] each: the probability of the likeliest longer segment that a span opens, and that it ends."""
    lenders = marginals * (marginals > _SURE_ENOUGH)
    opens, ends = torch.zeros_like(lenders), torch.zeros_like(lenders)
    for width in reversed(range(lenders.shape[1] - 1)):
        opens[:, width] = torch.maximum(opens[:, width + 1], lenders[:, width + 1])
        ends[1:, width] = torch.maximum(ends[:-1, width + 1], lenders[:-1, width + 1])
    return opens, ends


def pairs(segments: Segments, firsts: Tensor, seconds: Tensor, packing: Packing) -> Tensor:
    """[C, 2]: each of the `firsts` with each of the `seconds` that follows it closely. Both are masks [S]."""
    tokens, later = len(packing.room), seconds.nonzero().squeeze(1)
    row = segments.label * tokens
    order = (row + segments.start)[later]
    limit = torch.minimum(segments.end + _LONGEST_GAP + 1, segments.start + packing.room[segments.start])
    first = torch.searchsorted(order, row + segments.end + 1)
    partners = (torch.searchsorted(order, row + limit) - first).clamp(0, _MOST_PARTNERS)
    table = extend(firsts.nonzero(), first, partners)
    return torch.stack([table[:, 0], later[table[:, 1]]], 1)
