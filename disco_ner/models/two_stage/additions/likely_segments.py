"""Setting `segment_threshold`: the merger gets every segment that has some chance, and not the best set.

The first stage then need not be sure. Nearly every candidate is passed on, and its calibrated score decides.
"""

from torch import Tensor

from disco_ner.structures.hypergraph import SegmentalHypergraph

_FAINTEST = 0.003  # a candidate with less evidence is not worth calibrating


def choose(threshold: float, hypergraph: SegmentalHypergraph, marginals: Tensor) -> Tensor:
    return marginals > threshold


def keep(evidence: Tensor) -> Tensor:
    return evidence[:, 0] * evidence[:, -1] > _FAINTEST
