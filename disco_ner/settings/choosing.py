"""From what a user asks for to a model's settings: for training, for fine-tuning and for decoding."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from disco_ner.core import DiscoError
from disco_ner.settings import flat
from disco_ner.settings.models import DecodingSettings
from disco_ner.settings.presets import DEFAULT_PRESET, PRESETS
from disco_ner.settings.whole import AnySettings


def resolve(preset: str | None = None, overrides: Mapping[str, Any] | None = None) -> AnySettings:
    """A preset's settings with some of them changed."""
    if (base := PRESETS.get(preset or DEFAULT_PRESET)) is None:
        raise DiscoError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    overrides, accurate = overrides or {}, PRESETS["accurate"]
    if overrides.get("transformer") and overrides.get("encoder", base.encoder.kind) != "features":
        # A transformer needs the training settings of `accurate`, and `fast` over one is `accurate`.
        base = accurate if base is PRESETS["fast"] else replace(accurate, model=base.model)
    return _changed(base, overrides)


def for_fine_tuning(settings: AnySettings, overrides: Mapping[str, Any] | None) -> AnySettings:
    """A trained model's settings with some changed. What dev chose for it is chosen afresh."""
    if settings.encoder.kind == "features":
        raise DiscoError("A feature model cannot be fine-tuned. Train a new one on both corpora together.")
    untuned = flat.changed(
        settings, threshold=None, discontinuous_threshold=None, span_bound=None, int8=False
    )
    changed = _changed(untuned, overrides or {})
    # A model with no transformer has no such setting, and would silently ignore one.
    before = {"transformer": None} | flat.shape(settings)
    after = {"transformer": (overrides or {}).get("transformer")} | flat.shape(changed)
    if fixed := [name for name in before if after.get(name, before[name]) != before[name]]:
        raise DiscoError(f"With --init, {', '.join(fixed)} must stay as in that model. Leave it unset.")
    return changed


def for_decoding(settings: AnySettings, changes: Mapping[str, Any]) -> AnySettings:
    """A trained model's settings with some changed, which may only be those of decoding."""
    free = DecodingSettings.model_fields
    if fixed := sorted(changes.keys() - free):
        raise DiscoError(f"After training only {', '.join(free)} can be set, not {', '.join(fixed)}.")
    if changes.keys() & {"threshold", "discontinuous_threshold"}:  # whoever names one expects no lower score
        settings = flat.changed(settings, discontinuous_threshold=None, rescue=None)
    changed = _changed(settings, changes)
    if settings.decoding.threshold is not None and changed.decoding.threshold is None:
        raise DiscoError("This model needs a threshold. Give a number from 0 to 1.")
    return changed


def _changed(base: AnySettings, overrides: Mapping[str, Any]) -> AnySettings:
    """Apply a user's changes. One that would do nothing is an error, so that nobody thinks it worked."""
    given = {key: str(value) if isinstance(value, Path) else value for key, value in overrides.items()}
    # Limits that the user sets are not raised to suit the corpus.
    limits = {"coverage": 0} if given.keys() & {"max_segment_length", "max_segments"} else {}
    settings = flat.composed(flat.flattened(base) | limits | given)
    if not (idle := sorted(given.keys() - usable(settings))):
        return settings
    known = flat.defaults()
    if unknown := [name for name in idle if name not in known]:
        near = " or ".join(difflib.get_close_matches(unknown[0], known))
        remedy = f"Did you mean {near}?" if near else f"Choose from: {', '.join(known)}."
        raise DiscoError(f"There is no setting {unknown[0]!r}. {remedy}")
    raise DiscoError(
        f"A {settings.model.kind} model with the {settings.encoder.kind} encoder has no use for "
        f"{', '.join(idle)}. Leave that unset, or choose a preset that uses it."
    )


def usable(settings: AnySettings) -> set[str]:
    """The names that a user may set for this model. Any neural model may be given a transformer."""
    return flat.read_by(settings) | (set() if settings.encoder.kind == "features" else {"transformer"})


def overrides_from(file: Path | None, assignments: list[str] | None) -> dict[str, Any]:
    """The settings in a TOML file, then those written as KEY=VALUE."""
    overrides: dict[str, Any] = {}
    if file is not None:
        try:
            overrides = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise DiscoError(f"{file}: {error}. Write it as UTF-8 TOML, such as: dropout = 0.5") from None
    for assignment in assignments or ():
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise DiscoError(f"--set {assignment} has no value. Write it as --set KEY=VALUE.")
        overrides[key] = None if value in ("", "none") else value
    return overrides
