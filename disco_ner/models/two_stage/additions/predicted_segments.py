"""Setting `predicted_segments`: the merger trains on the first stage's own segments as well as the gold.

The paper's merger never sees a wrong segment until it predicts, so it has not learnt to refuse one.
"""

import torch
from torch import Tensor

from disco_ner.structures.hypergraph import SegmentalHypergraph

_MOST_A_TOKEN = 0.5  # an untrained first stage proposes nearly every span


@torch.no_grad()
def teach(threshold: float, hypergraph: SegmentalHypergraph, gold: Tensor) -> Tensor:
    """The segments that the merger trains on, as a table [N, c, K] that is zero for all others.

    A gold segment gets 1, and a predicted one its probability if that passes the threshold.
    """
    marginals = hypergraph.marginals()
    floor = marginals.flatten().topk(max(1, int(_MOST_A_TOKEN * len(marginals)))).values[-1]
    return torch.maximum(gold.to(marginals.dtype), marginals * (marginals > floor.clamp(min=threshold)))
