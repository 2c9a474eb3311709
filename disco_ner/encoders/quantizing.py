"""A transformer's matrix products in 8-bit integers, for prediction on a CPU."""

import warnings
from copy import deepcopy

import torch
from torch import Tensor, nn

from disco_ner.core import DiscoError

_OUTLIERS = 16


class _Int8Linear(nn.Module):
    """A linear layer whose few largest input features stay in float32, after Dettmers et al. 2022.

    Those would leave the others no precision: PyTorch's own quantising cost RoBERTa 39 points of F1. The rest
    are scaled token by token.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias, weight = layer.weight, layer.bias, layer.weight.detach()
        scales = weight.abs().amax(1).clamp(min=1e-9) / 127
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the successor, torchao, needs a compiler to be fast on a CPU
            integers = torch.quantize_per_channel(
                weight, scales, torch.zeros(len(scales)).long(), 0, torch.qint8
            )
        self._packed = torch.ops.quantized.linear_prepack(integers, None)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        sizes = rows.abs()
        outliers = sizes.amax(0).topk(min(_OUTLIERS, rows.shape[1] // 2)).indices
        scales = sizes.index_fill_(1, outliers, 0).amax(1, keepdim=True).clamp_(min=1e-9)
        scaled = torch.div(rows, scales, out=sizes).index_fill_(1, outliers, 0)
        outputs = torch.ops.quantized.linear_dynamic(scaled, self._packed, True).mul_(scales)
        outputs.addmm_(rows[:, outliers], self.weight[:, outliers].T)
        return (outputs if self.bias is None else outputs.add_(self.bias)).unflatten(0, inputs.shape[:-1])


def is_available() -> bool:
    return torch.backends.quantized.engine not in ("none", None) and hasattr(torch, "quantize_per_channel")


def quantized(transformer: nn.Module) -> nn.Module:
    """A copy whose linear layers are in int8. It shares the original's weights."""
    if not is_available():
        raise DiscoError("This build of PyTorch has no int8 arithmetic. Pass --set int8=false.")
    twin = deepcopy(transformer, {id(weight): weight for weight in transformer.parameters()})
    for module in list(twin.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                setattr(module, name, _Int8Linear(child))
    return twin
