"""Setting `shared_parts`: candidates that share part of another segment.

In "muscle pain and weakness" the first stage finds "muscle pain", but seldom "muscle", since only the merger
sees what that would be joined to. So a likely segment lends its openings and endings, and each may be
paired with a chosen segment nearby: "muscle … weakness".
"""

from collections.abc import Callable

import torch
from torch import Tensor

from disco_ner.models.two_stage.merger import Candidates
from disco_ner.structures.candidates import Segments, extend
from disco_ner.structures.packing import Packing

_SURE_ENOUGH = 0.3  # a less likely segment lends no parts
_LONGEST_GAP, _MOST_PARTNERS = 12, 32


def combine(
    plain: Callable[..., Candidates], chosen: Tensor, marginals: Tensor, packing: Packing
) -> Candidates:
    """The `plain` candidates, and the pairs of a chosen segment with a part of a likely one.

    Such a part is improbable by itself, and would drag its candidate's score down. So `support` gains a
    second table, in which a span has the higher of its own probability and that of the segment that it is
    part of.
    """
    found, (opens, ends) = plain(chosen, marginals, packing), lent(marginals)
    segments = Segments.of(chosen | (opens > 0) | (ends > 0))
    own, opening, ending = (mask[segments.cells] for mask in (chosen, opens > 0, ends > 0))
    renumbered = own.nonzero().squeeze(1)
    tables = [renumbered[table] for table in found.by_size]
    more = (pairs(segments, *sides, packing) for sides in ((opening & ~own, own), (own, ending & ~own)))
    tables[1] = torch.cat([tables[1], *more])
    support = torch.maximum(marginals, torch.maximum(opens, ends))
    return Candidates(segments, tables, [*found.support, support], found.pruned)


def lent(marginals: Tensor) -> tuple[Tensor, Tensor]:
    """Find the spans that open a longer, likely segment, and those that end one.

    Each of the two tables [N, c, K] has the probability of the likeliest such segment, or 0 if there is
    none.
    """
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
