"""Inference over Muis & Lu's hypergraph, whose nodes and hyperedges `schemes.graph` describes."""

from collections.abc import Callable

import torch
from torch import Tensor

from disco_ner.schemes.graph import Grammar

# A node is counted once for each path to it, so sums can be vast: this works in float64.
_IMPOSSIBLE = -1e30


class MentionGraph:
    """Scores [B, L, K, E] for B padded sentences, L tokens, K labels and the grammar's E hyperedges."""

    def __init__(self, grammar: Grammar, scores: Tensor, lengths: Tensor) -> None:
        self._scores = scores.double()
        self._real = torch.arange(scores.shape[1], device=scores.device) < lengths[:, None]  # [B, L]
        # [V, E]: whether each state is among each hyperedge's children
        children = [[state in edge[1] for edge in grammar.edges] for state in grammar.states]
        self._children = torch.tensor(children, dtype=torch.double, device=scores.device)
        # [V, W]: each state's hyperedges, padded with -1
        own = [[e for e, edge in enumerate(grammar.edges) if edge[0] == state] for state in grammar.states]
        widest = max(map(len, own))
        self._edges = torch.tensor([e + [-1] * (widest - len(e)) for e in own], device=scores.device)

    def log_partition(self) -> Tensor:
        """[B]: the log of the sum over all graphs. Nodes A and E only add up the T nodes, so are implicit."""
        starts = self._options(self._inside(lambda options: options.logsumexp(-1)), self._scores, slice(1))
        return starts.logsumexp(-1).sum((2, 3)).masked_fill(~self._real, 0).sum(1)

    def score(self, counts: Tensor) -> Tensor:
        """[B]: the score of a graph, given how often it uses each hyperedge, [B, L, K, E]."""
        return (self._scores * counts).sum((1, 2, 3))

    def decode(self) -> Tensor:
        """[B, L, K, V]: the best hyperedge of each node."""
        best = self._inside(lambda options: options.amax(-1))
        following = torch.cat([best[:, 1:], torch.full_like(best[:, :1], _IMPOSSIBLE)], 1)
        options = [
            self._options(best, self._scores, slice(1)),
            self._options(following, self._scores, slice(1, None)),
        ]
        return self._edges[
            torch.arange(len(self._edges), device=best.device), torch.cat(options, -2).argmax(-1)
        ]

    def _inside(self, combine: Callable[[Tensor], Tensor]) -> Tensor:
        """[B, L, K, V]: the inside scores of the B and O nodes, from the right. T's column is unused."""
        batch, _, labels, _ = self._scores.shape
        inside = [self._scores.new_full((batch, labels, len(self._edges)), _IMPOSSIBLE)]
        for scores, real in zip(self._scores.unbind(1)[::-1], self._real.unbind(1)[::-1], strict=True):
            nodes = combine(self._options(inside[-1], scores, slice(None))).clamp(min=_IMPOSSIBLE)
            inside.append(nodes.masked_fill(~real[:, None, None], _IMPOSSIBLE))
        return torch.stack(inside[:0:-1], 1)

    def _options(self, children: Tensor, scores: Tensor, states: slice) -> Tensor:
        """[..., states, W]: each hyperedge's score plus the inside scores [..., V] of its children."""
        edges = self._edges[states]
        totals = (scores + children @ self._children).index_select(-1, edges.clamp(min=0).flatten())
        return totals.unflatten(-1, edges.shape).masked_fill(edges < 0, _IMPOSSIBLE)
