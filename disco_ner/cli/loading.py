"""The model and the linker that a command's options ask for."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import disco_ner
from disco_ner.core import DiscoError


def load_recognizer(
    folders: Sequence[Path] | None,
    device: str,
    assignments: list[str] | None = None,
    threshold: float | None = None,
) -> "disco_ner.Recognizer | disco_ner.Ensemble":
    """Several folders make an ensemble. It takes the threshold, and each model the changes it can use."""
    from disco_ner.settings.choosing import overrides_from, usable
    from disco_ner.settings.flat import composed
    from disco_ner.storage.folder import load_description

    changes = overrides_from(None, assignments) | ({} if threshold is None else {"threshold": threshold})
    load = partial(disco_ner.Recognizer.from_pretrained, device=device)
    if not folders or len(folders) == 1:
        return load(folders[0] if folders else None, settings=changes)
    if changes.get("rescue") is not None:
        raise DiscoError("Several models as one have no use for rescue. Leave it unset.")
    single = None if "discontinuous_threshold" in changes else changes.pop("threshold", None)
    threshold = composed({"threshold": single}).decoding.threshold
    uses = [usable(load_description(folder)[0]) for folder in folders]
    idle = changes.keys() - set().union(*uses)  # these go to every model, and so are refused
    members = (
        load(folder, settings={name: value for name, value in changes.items() if name in own | idle})
        for folder, own in zip(folders, uses, strict=True)
    )
    return disco_ner.Ensemble(*members, threshold=threshold)


def load_qualifier(folder: Path | None, device: str) -> "disco_ner.Qualifier | None":
    return None if folder is None else disco_ner.Qualifier.from_pretrained(folder, device=device)


def load_linker(
    paths: Sequence[Path] | None, mapping: Path | None, device: str, encoding: str | None, **choices: Any
) -> "disco_ner.Linker | None":
    choices = {name: value for name, value in choices.items() if value is not None and value is not False}
    if not paths:
        if choices or mapping:
            raise DiscoError("The linking options need a terminology. Name one with --terminology.")
        return None
    from disco_ner.linker import linker_at

    return linker_at(paths, mapping, device, encoding, **choices)
