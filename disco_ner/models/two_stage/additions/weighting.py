"""Setting `discontinuous_weight`: gold discontinuous entities are few, so each counts more in the loss."""

import torch
from torch import Tensor

from disco_ner.models.two_stage.merger import Candidates


def weigh(weight: float, found: Candidates, right: Tensor) -> Tensor:
    """Each candidate's weight in the loss: `weight` for a gold discontinuous entity, and otherwise 1."""
    sizes = torch.cat([table.new_full((len(table),), table.shape[1]) for table in found.tables])
    return torch.where((sizes > 1) & right, weight, 1.0)
