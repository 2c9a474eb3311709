"""Moving weights between models that have other labels and words."""

from collections.abc import Mapping

import torch

from disco_ner.models.base import Network


@torch.no_grad()
def inherit(network: Network, parent: Network, donors: Mapping[str, str]) -> None:
    """Copy a trained `parent`'s weights into `network`, which may have other words and labels.

    A row that belongs to a word or label follows it, and a new word starts as unknown. A new label starts as
    the old one that `donors` names for it, and else as in an untrained model.
    """
    old, keys = parent.state_dict(), network.row_keys()
    for name, tensor in network.state_dict().items():
        if name in keys and keys[name][0][0] is None:
            tensor[:] = old[name][0] if name.endswith("learnt.weight") else 0
    overlay(network, parent, donors)


@torch.no_grad()
def overlay(network: Network, source: Network, donors: Mapping[str, str]) -> None:
    """Copy all that `source` has. The rows of words and labels that it lacks stay as they are."""
    old, old_keys, new_keys = source.state_dict(), source.row_keys(), network.row_keys()
    for name, tensor in network.state_dict().items():
        if name not in new_keys:
            tensor.copy_(old[name])
            continue
        rows = {key: row for row, key in enumerate(old_keys[name])}
        wanted = ((label and donors.get(label, label), role) for label, role in new_keys[name])
        known = [(row, rows[key]) for row, key in enumerate(wanted) if key in rows]
        tensor[[row for row, _ in known]] = old[name][[row for _, row in known]].to(tensor.device)
