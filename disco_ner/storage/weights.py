"""The names that weights are stored under, which stay the same however the code nests its modules."""

import re
from collections.abc import Mapping

from torch import Tensor, nn

_UNNAMED_MODULES = re.compile(r"^(extractor|side_tasks)\.|first_look\.")


def stored_names(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {_UNNAMED_MODULES.sub("", name): tensor for name, tensor in weights.items()}


def restore(network: nn.Module, weights: Mapping[str, Tensor], *, strict: bool = True) -> None:
    """Load weights that are under their stored names. Unless `strict`, they need not be all."""
    own = {_UNNAMED_MODULES.sub("", name): name for name in network.state_dict()}
    network.load_state_dict({own[name]: tensor for name, tensor in weights.items()}, strict=strict)
