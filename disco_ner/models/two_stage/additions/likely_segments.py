"""Setting `segment_threshold`: the merger gets every segment that has some chance, and not the best set.

The first stage then need not be sure. Nearly every candidate is passed on, and its calibrated score decides.
"""

from torch import Tensor

from disco_ner.structures.hypergraph import SegmentalHypergraph

_FAINTEST = 0.003  # a candidate with less evidence is not worth calibrating


def choose(threshold: float, hypergraph: SegmentalHypergraph, marginals: Tensor) -> Tensor:
    """The segments to pass to the merger, as a mask [N, c, K]: all whose probability is above `threshold`."""
    return marginals > threshold


def keep(evidence: Tensor) -> Tensor:
    """The candidates worth scoring: all but those that the two stages together find very unlikely."""
    return evidence[:, 0] * evidence[:, -1] > _FAINTEST
