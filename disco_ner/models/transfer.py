"""Starting a model from a trained one that has other labels and words."""

import torch

from disco_ner.models.base import Network


@torch.no_grad()
def inherit(network: Network, parent: Network) -> None:
    """Copy a trained `parent`'s weights into `network`, which may have other words and labels.

    A row that belongs to a word or label follows it, and a new word starts as unknown. A new label starts
    as the mean of the old ones: it is more like them than like noise.
    """
    old, old_keys, new_keys = parent.state_dict(), parent.row_keys(), network.row_keys()
    for name, tensor in network.state_dict().items():
        if name not in new_keys:
            tensor.copy_(old[name])
            continue
        rows = {key: row for row, key in enumerate(old_keys[name])}
        known = [(row, rows[key]) for row, key in enumerate(new_keys[name]) if key in rows]
        tensor[[row for row, _ in known]] = old[name][[row for _, row in known]]
        for row, (label, role) in enumerate(new_keys[name]):
            if label is None and (label, role) not in rows:
                tensor[row] = old[name][0] if name.endswith("learnt.weight") else 0
            is_new = label is not None and label not in parent.labels
            if is_new and (alike := [rows[other, role] for other in parent.labels if (other, role) in rows]):
                tensor[row] = old[name][alike].mean(0)
