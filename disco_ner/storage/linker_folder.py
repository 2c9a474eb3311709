"""A saved linker: JSON and safetensors only. One that was never trained loads without torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file, save
from scipy import sparse

from disco_ner.core import DiscoError
from disco_ner.io.atomic import current, staged
from disco_ner.linking.index import Index
from disco_ner.linking.names import Names
from disco_ner.linking.sparse import SparseIndex
from disco_ner.storage.damage import reported_as

FORMAT_VERSION = 1
CONFIG, NAMES, ARRAYS, CARD = "linker.json", "names.json", "linker.safetensors", "README.md"

_CARD = """# A disco-ner concept linker

It knows {concepts:,} concepts by {names:,} names, and scores them by {method}.

    disco-ner link found.jsonl --terminology THIS_FOLDER

This folder holds the terminology's names, so that terminology's licence applies to it. If names were
taken from annotated notes, it holds those mentions word for word: guard it as you guard the notes.
It is not a medical device.
"""


def is_linker(folder: Path) -> bool:
    return current(folder, CONFIG).is_file()


def check_destination(folder: Path, *, trained: bool) -> None:
    """Refuse a folder that holds other files, or a trained linker that an untrained one would replace."""
    if is_linker(folder) and not trained and b'"encoder"' in current(folder, CONFIG).read_bytes():
        raise DiscoError(f"{folder} holds a trained linker, which an index would replace. Name a new folder.")
    if folder.exists() and not is_linker(folder) and (folder.is_file() or any(folder.iterdir())):
        raise DiscoError(f"{folder} is already there and is not a disco-ner linker. Name a new folder.")


def save_linker(index: Index, history: Mapping[str, Any], folder: Path) -> None:
    check_destination(folder, trained=bool(index.dense))
    names, postings, dense = index.names, index.sparse.postings, index.dense
    lists = {"texts": names.texts, "ids": names.ids, "titles": names.titles, "types": names.types}
    arrays: dict[str, Any] = {"starts": names.starts, "owners": names.owners}
    arrays |= {f"sparse/{part}": getattr(postings, part) for part in ("data", "indices", "indptr")}
    if dense:
        arrays |= {f"dense/{name}": tensor.cpu().numpy() for name, tensor in dense.state_dict().items()}
    method = "a trained encoder and character trigrams (BioSyn)" if dense else "character trigrams"
    with staged(folder) as draft:
        draft.mkdir()
        stored = {"format_version": FORMAT_VERSION, "training": history}
        (draft / CONFIG).write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
        (draft / NAMES).write_text(
            json.dumps(lists | {"folds": index.folds, "encoder": dense.tables if dense else None}),
            encoding="utf-8",
        )
        (draft / ARRAYS).write_bytes(save(arrays))
        card = _CARD.format(concepts=len(names.ids), names=len(names.texts), method=method)
        (draft / CARD).write_text(card, encoding="utf-8")


def load_linker(folder: Path, device: str) -> tuple[Index, Mapping[str, Any]]:
    if not is_linker(folder):
        raise DiscoError(
            f"{folder}: there is no linker here ({CONFIG} is missing). Make one with disco-ner "
            "train-linker, or link --save-index."
        )
    with reported_as(
        f"{folder}: this is not a whole disco-ner linker. Copy {CONFIG}, {NAMES} and {ARRAYS} together."
    ):
        stored = json.loads(current(folder, CONFIG).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise DiscoError(f"{folder}: a newer disco-ner saved this linker. Upgrade disco-ner to load it.")
        lists, arrays = json.loads(current(folder, NAMES).read_bytes()), load_file(current(folder, ARRAYS))
        tables, folds = lists.pop("encoder"), lists.pop("folds")
        names = Names(starts=arrays["starts"], owners=arrays["owners"], **lists)
        parts = tuple(arrays[f"sparse/{part}"] for part in ("data", "indices", "indptr"))
        postings = sparse.csc_array(parts, shape=(len(names.texts), len(parts[2]) - 1))
        postings.check_format()
        if len(names.starts) != len(names.texts) + 1 or names.owners.max() >= len(names.ids):
            raise ValueError
        if tables is None:
            return Index(names, SparseIndex(postings), folds), stored["training"]
        import torch

        from disco_ner.linking.dense import DenseIndex
        from disco_ner.models.base import pick_device

        dense = DenseIndex(tables, len(names.texts))
        weights = {k.removeprefix("dense/"): torch.from_numpy(v) for k, v in arrays.items() if "dense/" in k}
        dense.load_state_dict(weights, assign=True)
        return Index(names, SparseIndex(postings), folds, dense.to(pick_device(device))), stored["training"]
