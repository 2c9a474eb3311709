"""The model folder: JSON and safetensors only, so that loading needs no pickle and no network."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

import torch
from safetensors.torch import load, save

from disco_ner.core import DiscoError
from disco_ner.display.curves import curves
from disco_ner.io.atomic import current, staged
from disco_ner.models.base import Network
from disco_ner.models.build import empty_network
from disco_ner.models.calibration import Calibration
from disco_ner.models.judge import Judge
from disco_ner.models.precedents import Precedents
from disco_ner.settings import flat
from disco_ner.settings.choosing import for_decoding
from disco_ner.settings.whole import AnySettings
from disco_ner.storage.card import CURVES, card
from disco_ner.storage.damage import checked, reported_as
from disco_ner.storage.judge_file import judge_bytes, judge_from
from disco_ner.storage.location import CARD, CONFIG, JUDGE, PRECEDENTS, TABLES, WEIGHTS, located
from disco_ner.storage.weights import restore, stored_names

FORMAT_VERSION = 3


def check_destination(folder: Path) -> None:
    """Refuse a folder where saving would replace files that are not a model's but have the same names."""
    clash = any(
        (folder / name).exists() for name in (CONFIG, TABLES, WEIGHTS, JUDGE, PRECEDENTS, CARD, CURVES)
    )
    if folder.is_file() or (clash and not all(current(folder, name).exists() for name in (TABLES, WEIGHTS))):
        raise DiscoError(f"{folder} is already there and is not a disco-ner model. Name a new folder.")


def save_model(
    network: Network,
    history: Mapping[str, Any],
    folder: Path,
    precision: torch.dtype = torch.float32,
    judge: Judge | None = None,
) -> None:
    check_destination(folder)
    weights = save(
        {
            name: tensor.to("cpu", precision if tensor.is_floating_point() else None, copy=True)
            for name, tensor in stored_names(network.state_dict()).items()
        }
    )
    classifier = judge_bytes(judge, precision) if judge else b""
    precedents = network.calibration and network.calibration.precedents
    counts = precedents_bytes(precedents) if precedents else b""
    stored = {
        "format_version": FORMAT_VERSION,
        "settings": flat.stored(network.settings),
        "calibration": network.calibration and network.calibration.weights,
        "weights_crc32": crc32(weights),
        "vocabulary_crc32": crc32(tables := json.dumps(network.tables).encode()),
        **({"attributes_crc32": crc32(classifier)} if judge else {}),
        **({"precedents_crc32": crc32(counts)} if counts else {}),
        "training": history,
    }
    text = card(
        network.settings, network.labels, history, judge.attributes if judge else (), precedents=bool(counts)
    )
    optional = {JUDGE: classifier, PRECEDENTS: counts}
    with staged(folder) as draft:
        draft.mkdir()
        (draft / CONFIG).write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
        (draft / TABLES).write_bytes(tables)
        (draft / WEIGHTS).write_bytes(weights)
        (draft / CARD).write_text(text, encoding="utf-8")
        (draft / CURVES).write_text(curves(history["epochs"], history["best_epoch"]), encoding="utf-8")
        for name, content in optional.items():
            if content:
                (draft / name).write_bytes(content)
    for name, content in optional.items():
        if not content:  # that of a model that this one replaces tells of its notes
            (folder / name).unlink(missing_ok=True)


def precedents_bytes(precedents: Precedents) -> bytes:
    return json.dumps(vars(precedents), sort_keys=True).encode()


def load_model(
    name: str | Path | None, changes: Mapping[str, Any] | None = None
) -> tuple[Network, Mapping[str, Any]]:
    """The model, on the CPU, and the record of its training."""
    with _opened(folder := located(name), f"{TABLES} and {WEIGHTS}") as stored:
        settings = for_decoding(flat.composed(stored["settings"]), changes or {})
        weights = checked(current(folder, WEIGHTS), stored.get("weights_crc32"))
        network = empty_network(
            settings, json.loads(checked(current(folder, TABLES), stored.get("vocabulary_crc32")))
        )
        restore(network, load(weights))
        if stored.get("calibration"):
            precedents = _precedents(folder, stored.get("precedents_crc32"))
            network.calibration = Calibration(tuple(map(float, stored["calibration"])), precedents)
        return network, stored["training"]


def _precedents(folder: Path, checksum: int | None) -> Precedents | None:
    with reported_as(
        f"{folder}: this model needs its {PRECEDENTS}, which is missing or damaged. Copy it again, or train "
        "with --set precedents=false for a model that has none."
    ):
        file = current(folder, PRECEDENTS)
        return None if checksum is None else Precedents(**json.loads(checked(file, checksum)))


def load_description(name: str | Path) -> tuple[AnySettings, Mapping[str, Any]]:
    """A model's settings and the record of its training, without its weights."""
    with _opened(located(name), f"{TABLES} and {WEIGHTS}") as stored:
        return flat.composed(stored["settings"]), stored["training"]


def load_judge(name: str | Path | None) -> Judge | None:
    """The model's attribute classifier, on the CPU, if it has one."""
    with _opened(folder := located(name), f"{TABLES}, {WEIGHTS} and {JUDGE}") as stored:
        checksum = stored.get("attributes_crc32")
        return None if checksum is None else judge_from(checked(current(folder, JUDGE), checksum))


@contextmanager
def _opened(folder: Path, files: str) -> Iterator[dict[str, Any]]:
    """The folder's configuration, in a block where any sign of damage to these `files` is reported."""
    with reported_as(
        f"{folder}: this is not a whole disco-ner model. Copy {CONFIG}, {files} again, from one training run."
    ):
        stored = json.loads(current(folder, CONFIG).read_bytes())
        if stored["format_version"] > FORMAT_VERSION or flat.unknown(stored["settings"]):
            raise DiscoError(f"{folder}: a newer disco-ner saved this model. Upgrade disco-ner to load it.")
        yield stored
