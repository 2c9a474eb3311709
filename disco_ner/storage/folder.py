"""The model folder: JSON and safetensors only, so that loading needs no pickle and no network."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from disco_ner import config
from disco_ner.core.atomic import staged
from disco_ner.core.errors import DiscoError
from disco_ner.models.base import Network
from disco_ner.models.build import empty_network
from disco_ner.models.calibration import Calibration
from disco_ner.storage.card import card

FORMAT_VERSION = 1
CONFIG, TABLES, WEIGHTS, CARD = "config.json", "vocabulary.json", "model.safetensors", "README.md"


def check_destination(folder: Path) -> None:
    """A model may replace a model, but not other files that happen to have the same names."""
    clash = any((folder / name).exists() for name in (CONFIG, TABLES, WEIGHTS, CARD))
    if folder.is_file() or (clash and not all((folder / name).exists() for name in (TABLES, WEIGHTS))):
        raise DiscoError(f"{folder} is already there and is not a disco-ner model. Name a new folder.")


def save_model(network: Network, history: Mapping[str, Any], folder: Path) -> None:
    check_destination(folder)
    stored = {
        "format_version": FORMAT_VERSION,
        "settings": network.settings.model_dump(),
        "calibration": network.calibration and network.calibration.weights,
        "training": history,
    }
    with staged(folder) as draft:
        draft.mkdir()
        (draft / CONFIG).write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
        (draft / TABLES).write_text(json.dumps(network.tables), encoding="utf-8")
        (draft / WEIGHTS).write_bytes(save({k: v.cpu().clone() for k, v in network.state_dict().items()}))
        (draft / CARD).write_text(card(network.settings, network.labels, history), encoding="utf-8")


def load_model(folder: Path, changes: Mapping[str, Any] | None = None) -> tuple[Network, Mapping[str, Any]]:
    """The model, on the CPU, and the record of its training."""
    if not (folder / CONFIG).is_file():
        raise DiscoError(
            f"{folder}: there is no model here ({CONFIG} is missing). Make one with disco-ner train."
        )
    try:
        stored = json.loads((folder / CONFIG).read_bytes())
        if (
            stored["format_version"] > FORMAT_VERSION
            or stored["settings"].keys() - config.Settings.model_fields
        ):
            raise DiscoError(f"{folder}: a newer disco-ner saved this model. Upgrade disco-ner to load it.")
        settings = config.for_decoding(config.validate(stored["settings"]), changes or {})
        network = empty_network(settings, json.loads((folder / TABLES).read_bytes()))
        network.load_state_dict(load_file(folder / WEIGHTS))
        if stored.get("calibration"):
            network.calibration = Calibration(tuple(stored["calibration"]))
        return network, stored["training"]
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RuntimeError,
        FileNotFoundError,
        SafetensorError,
    ):
        raise DiscoError(
            f"{folder}: this is not a whole disco-ner model. Copy {CONFIG}, {TABLES} and {WEIGHTS} again, "
            "from one training run."
        ) from None
