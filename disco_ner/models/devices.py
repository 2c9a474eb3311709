"""Choosing the CPU or a GPU."""

import torch

from disco_ner.core import DiscoError, log

_UNUSABLE = "This build of PyTorch cannot run on the GPU, which may be too old for it."


def pick_device(name: str) -> torch.device:
    kind, _, number = name.partition(":")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if name != "auto" and (kind != "cuda" or not (number or "0").isdecimal()):
        raise DiscoError(f"There is no device {name!r}. Choose auto, cpu or cuda.")
    if name != "auto" and int(number or 0) >= torch.cuda.device_count():
        raise DiscoError("PyTorch does not see that GPU. Use --device cpu, or install its CUDA build.")
    if _works(device := torch.device("cuda" if name == "auto" else name)):
        return device
    if name != "auto":
        raise DiscoError(f"{_UNUSABLE} Use --device cpu, or install a build for that GPU.")
    log.warning("%s The CPU is used.", _UNUSABLE)
    return torch.device("cpu")


def _works(device: torch.device) -> bool:
    """PyTorch calls a GPU available even if it has no code for it."""
    try:
        return bool(torch.ones(1, device=device).add(1).item())
    except (RuntimeError, AssertionError):
        return False
