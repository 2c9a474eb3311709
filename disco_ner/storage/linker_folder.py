"""A saved linker: JSON and safetensors only. One that was never trained loads without torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np
from safetensors.numpy import load, save

from disco_ner.core import DiscoError
from disco_ner.io.atomic import current, staged
from disco_ner.linking.encoder import encoder
from disco_ner.linking.names import Names
from disco_ner.linking.nearest import Nearest
from disco_ner.linking.search import Search, indexed
from disco_ner.storage.damage import checked, reported_as

if TYPE_CHECKING:
    from disco_ner.linking.index import Index

FORMAT_VERSION = 2
CONFIG, NAMES, ARRAYS, CARD = "linker.json", "names.json", "linker.safetensors", "README.md"
_LISTS, _SEARCH = ("texts", "ids", "titles", "types"), ("parents", "families", "worded")
_NEAREST, _SPARSE = ("vectors", "names", "cells"), ("data", "indices", "indptr")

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
    if is_linker(folder) and not trained and b'"encoder":' in current(folder, CONFIG).read_bytes():
        raise DiscoError(f"{folder} holds a trained linker, which an index would replace. Name a new folder.")
    if folder.exists() and not is_linker(folder) and (folder.is_file() or any(folder.iterdir())):
        raise DiscoError(f"{folder} is already there and is not a disco-ner linker. Name a new folder.")


def save_linker(index: "Search | Index", history: Mapping[str, Any], folder: Path) -> None:
    names, dense = index.names, None if isinstance(index, Search) else index.dense
    check_destination(folder, trained=bool(dense))
    lists: dict[str, Any] = {name: getattr(names, name) for name in _LISTS}
    arrays: dict[str, Any] = {"starts": names.starts, "owners": names.owners, "votes": names.votes}
    distinct = {id(details): details for details in index.details}  # most concepts share theirs
    numbers = {key: number for number, key in enumerate(distinct)}
    arrays["details"] = np.array([numbers[id(details)] for details in index.details], np.int32)
    lists |= {"details": list(distinct.values()), "folds": index.folds, "encoder": dense and dense.tables}
    if isinstance(index, Search):
        method = "the package's name encoder"
        lists["search"] = {"icd": index.icd, "checksum": encoder().checksum}
        arrays |= {part: getattr(index, part) for part in _SEARCH}
        arrays |= {f"nearest/{part}": getattr(index.nearest, part) for part in _NEAREST}
    else:
        method = "a trained encoder and character trigrams (BioSyn)" if dense else "character trigrams"
        lists["calibration"] = index.calibration
        arrays |= {f"sparse/{part}": getattr(index.sparse.postings, part) for part in _SPARSE}
    if dense:
        arrays |= {f"dense/{name}": tensor.cpu().numpy() for name, tensor in dense.state_dict().items()}
    with staged(folder) as draft:
        draft.mkdir()
        files = {NAMES: json.dumps(lists).encode(), ARRAYS: save(arrays)}
        checksums = {name: crc32(content) for name, content in files.items()}
        stored = {"format_version": FORMAT_VERSION, "crc32": checksums, "training": history}
        (draft / CONFIG).write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
        for name, content in files.items():
            (draft / name).write_bytes(content)
        card = _CARD.format(concepts=len(names.ids), names=len(names.texts), method=method)
        (draft / CARD).write_text(card, encoding="utf-8")


def load_linker(folder: Path, device: str) -> tuple["Search | Index", Mapping[str, Any]]:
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
        sums = stored.get("crc32", {})
        lists = json.loads(checked(current(folder, NAMES), sums.get(NAMES)))
        arrays: dict[str, Any] = load(checked(current(folder, ARRAYS), sums.get(ARRAYS)))
        votes = arrays.get("votes", np.ones_like(arrays["owners"]))
        names = Names(
            starts=arrays["starts"], owners=arrays["owners"], votes=votes, **{n: lists[n] for n in _LISTS}
        )
        if len(names.starts) != len(names.texts) + 1 or names.owners.max() >= len(names.ids):
            raise ValueError
        details = [lists["details"][at] for at in arrays["details"].tolist()] if "details" in lists else []
        if not (search := lists.get("search")):
            return _index(names, details, lists, arrays, device), stored["training"]
        nearest = Nearest(*(arrays[f"nearest/{part}"] for part in _NEAREST))
        if search["checksum"] != encoder().checksum:  # another release's encoder made these vectors
            nearest = indexed(names, sorted(nearest.names.tolist()))
        own = {part: arrays[part] for part in _SEARCH}
        return Search(names, nearest, details=details, icd=search["icd"], folds=lists["folds"], **own), {}


def _index(
    names: Names, details: list[Any], lists: dict[str, Any], arrays: dict[str, Any], device: str
) -> "Index":
    from scipy import sparse

    from disco_ner.linking.index import Index
    from disco_ner.linking.sparse import SparseIndex

    parts, dense = tuple(arrays[f"sparse/{part}"] for part in _SPARSE), None
    postings = sparse.csc_array(parts, shape=(len(names.texts), len(parts[2]) - 1))
    postings.check_format()
    if lists["encoder"] is not None:
        import torch

        from disco_ner.linking.dense import DenseIndex
        from disco_ner.models.devices import pick_device

        dense = DenseIndex(lists["encoder"], len(names.texts))
        weights = {k.removeprefix("dense/"): torch.from_numpy(v) for k, v in arrays.items() if "dense/" in k}
        dense.load_state_dict(weights, assign=True)
        dense = dense.to(pick_device(device))
    return Index(names, SparseIndex(postings), lists["folds"], dense, lists.get("calibration", ()), details)
