"""The choices that join the two stages. Each default is the paper's, and an addition may replace it."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from disco_ner.models.two_stage.merger import Candidates
from disco_ner.structures.hypergraph import SegmentalHypergraph
from disco_ner.structures.packing import Packing


@dataclass(frozen=True)
class Rules:
    combine: Callable[[Tensor, Tensor, Packing], Candidates]
    """From the chosen segments and the probabilities of all, the candidates."""

    teach: Callable[[SegmentalHypergraph, Tensor], Tensor] = lambda graph, gold: gold.to(graph.ix.dtype)
    """The segments that the merger trains on, as a table that is zero for the others: the gold ones."""

    weigh: Callable[[Candidates, Tensor], Tensor | None] = lambda candidates, right: None
    """How much each candidate counts in the loss: all alike."""

    choose: Callable[[SegmentalHypergraph, Tensor], Tensor] = lambda graph, marginals: graph.decode()
    """The segments that the merger gets in prediction: the most probable set (section 3.3)."""

    keep: Callable[[Tensor], Tensor] = lambda evidence: evidence[:, 0] > 0.5
    """The candidates that become mentions: those that the merger finds likelier than not (section 3.3)."""
