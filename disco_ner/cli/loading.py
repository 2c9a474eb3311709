"""The model and the linker that a command's options ask for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import disco_ner
from disco_ner.core import DiscoError


def load_recognizer(
    folder: Path | None, device: str, assignments: list[str] | None = None, threshold: float | None = None
) -> "disco_ner.Recognizer":
    from disco_ner.settings.choosing import overrides_from

    changes = overrides_from(None, assignments) | ({} if threshold is None else {"threshold": threshold})
    return disco_ner.Recognizer.from_pretrained(folder, device=device, settings=changes)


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
