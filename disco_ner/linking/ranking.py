"""The chance that each of a mention's nearest names gives the right concept.

A small network weighs how alike the two are, and how many of the other names agree. It learnt this on
wordings that the encoder and the terminologies had not seen, some of which had no right concept. Concepts of
one *family* count as agreeing: in ICD-10-CM those of a three-character category.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from disco_ner.linking.encoder import Floats

CANDIDATES = 16
_SHARPNESS = (20, 6)  # of the votes that names cast by their cosines
_NO_RIVAL = 0.25  # a likeness that any name has by chance


def evidence(
    cosines: Floats,
    compared: Sequence[Floats],
    concepts: NDArray[np.int32],
    families: NDArray[np.int32],
    parents: NDArray[np.int32],
    flags: Sequence[NDArray[np.generic]],
) -> Floats:
    """[Q, K, E], from tables [Q, K]. A missing name has a cosine of -1."""
    kin, twins = (groups[:, :, None] == groups[:, None] for groups in (families, concepts))  # [Q, K, K]
    children = (concepts[:, :, None] == parents[:, None]) & (parents[:, None] >= 0)
    tables = [cosines, cosines - cosines[:, :1], *compared, *flags]
    for sharpness in _SHARPNESS:
        votes = np.exp(sharpness * (cosines - cosines[:, :1]))
        votes /= votes.sum(1, keepdims=True)
        tables += ((group @ votes[:, :, None])[..., 0] for group in (kin, twins, children))
    for likeness in (cosines, compared[0], compared[1], compared[1] * compared[5]):
        tables += (np.where(group, likeness[:, None], _NO_RIVAL).max(2) - likeness for group in (kin, ~kin))
    return np.stack(tables, 2, dtype=np.float32)


def shares(weights: Mapping[str, Floats], found: Floats) -> Floats:
    """[Q, K]: how the probability is shared among the names. The rest is that none is right."""
    hidden = np.maximum(found @ weights["hidden"] + weights["hidden_bias"], 0)
    odds = np.exp((hidden @ weights["output"] + weights["output_bias"]).clip(-30, 30))[..., 0]
    odds *= found[..., 0] > -1
    return odds / (1 + odds.sum(1, keepdims=True))
