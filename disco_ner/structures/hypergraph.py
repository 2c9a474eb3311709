"""The segmental hypergraph of Wang & Lu: p(s | x) of their equation 2, over sets of labelled segments.

Node T(i,k) stands for the segments of label k that start at token i, and I(i,j,k) for those that
also cover j. Nodes of different (i,k) share nothing, so the inside pass has a closed form: choose
no segment, or the longest one, and then keep or drop each shorter one independently.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

IMPOSSIBLE = -1e9
"""A masked score. It is finite so that no gradient becomes NaN."""


@dataclass(frozen=True)
class SegmentalHypergraph:
    """Hyperedge scores for N packed tokens, c widths and K labels, in float32 or better.

    A set of segments is a boolean [N, c, K]: entry (i, w, k) runs from token i to token i + w.
    No method loops over tokens or reads a value back from the device.
    """

    tx: Tensor  # [N, K] no segment starts at i
    ti: Tensor  # [N, K] some do
    ii: Tensor  # [N, K] they go on from token i to token i + 1
    ix: Tensor  # [N, c, K] one ends w tokens after i
    room: Tensor  # [N] tokens left in the sentence

    def log_partition(self) -> Tensor:
        """[N]: the log of the denominator of equation 2, as each token's share of its sentence's."""
        return self._choices(softplus(self.ix)).logsumexp(1).sum(-1)

    def score(self, segments: Tensor) -> Tensor:
        """[N]: each token's share of f(x, s), the score of a set of segments."""
        widths = torch.arange(1, self.ix.shape[1] + 1, device=segments.device)[:, None]
        longest = (segments * widths).amax(1, keepdim=True)  # [N, 1, K], 0 for none
        return self._choices(self.ix * segments).gather(1, longest).sum((1, 2))

    def marginals(self) -> Tensor:
        """[N, c, K]: the probability that each segment is in the set."""
        longest = self._choices(softplus(self.ix)).softmax(1)[:, 1:]  # [N, c, K]
        longer = _sum_before(longest.flip(1)).flip(1)
        return longest + self.ix.sigmoid() * longer

    def decode(self) -> Tensor:
        """The best set of segments."""
        longest = self._choices(self.ix.relu()).argmax(1, keepdim=True)  # [N, 1, K], 0 for none
        widths = torch.arange(1, self.ix.shape[1] + 1, device=longest.device)[:, None]
        return (widths == longest) | ((widths < longest) & (self.ix > 0))

    def viable(self) -> Tensor:
        """The segments that could be in the best set, for the screen that `span_bound` sets.

        They are those that score above "no segment" as the longest from their token. The best set lies
        within these, and still does if any `ix` is lowered.
        """
        choices = self._choices(self.ix.relu())
        return choices[:, 1:] > choices[:, :1]

    def _choices(self, shorter: Tensor) -> Tensor:
        """[N, 1 + c, K]: the score of no segment, then of each longest one.

        `shorter` is what each segment adds when a longer one passes through it.
        """
        tokens, widths, _ = self.ix.shape
        offsets = torch.arange(widths, device=self.ix.device)
        covered = torch.arange(tokens, device=self.ix.device)[:, None] + offsets  # [N, c]
        onwards = self.ii.index_select(0, covered.clamp(max=tokens - 1).flatten()).view_as(self.ix)
        longest = self.ti[:, None] + _sum_before(onwards + shorter) + self.ix  # [N, c, K]
        outside = (offsets >= self.room[:, None])[..., None]  # [N, c, 1]
        return torch.cat([self.tx[:, None], longest.masked_fill(outside, IMPOSSIBLE)], 1)


def _sum_before(values: Tensor) -> Tensor:
    """Along the widths, the sum of the entries before each."""
    return torch.cat([torch.zeros_like(values[:, :1]), values[:, :-1].cumsum(1)], 1)
