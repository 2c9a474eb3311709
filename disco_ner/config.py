"""Settings and presets."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from disco_ner.core.errors import DiscoError


class Settings(BaseModel):
    """Everything that shapes a model or its training. docs/settings.md describes each field.

    A stored model takes the default of any field that is newer than it is. So a default never
    changes, and a new field's default is the behaviour from before the field; presets differ freely.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: Literal["two-stage", "crf", "graph"] = "two-stage"
    encoder: Literal["lstm", "features"] = "lstm"

    # Text
    window: int = Field(200, ge=8)
    discontinuous_sentences_only: bool = False

    # The word encoder
    vectors: str | None = None
    max_vectors: int = Field(200_000, ge=0)
    embedding_dim: int = Field(200, ge=1)
    word_hidden: int = Field(128, ge=1)
    character_hidden: int = Field(0, ge=0)
    dropout: float = Field(0.8, ge=0, lt=1)

    # The two stages
    span_hidden: int = Field(128, ge=1)
    entity_hidden: int = Field(64, ge=1)
    max_segment_length: int = Field(6, ge=1)
    max_segments: int = Field(3, ge=1)
    max_candidates: int = Field(4096, ge=1)
    shared_encoder: bool = True

    # The baselines
    scheme: Literal["seven", "biohd", "biohd1234", "multilabel", "bio-ignore", "bio-fragments"] = "seven"
    graph: Literal["shared", "split"] = "shared"
    heuristic: Literal["enough", "all"] = "enough"

    # Hand-made features
    tagger: str | None = None
    lexicon: str | None = None
    clusters: int = Field(1000, ge=0)
    min_feature_count: int = Field(2, ge=1)
    feature_l2: float = Field(0.5, ge=0)

    # Training
    epochs: int = Field(25, ge=1)
    patience: int = Field(6, ge=1)
    batch_size: int = Field(16, ge=1)
    learning_rate: float = Field(0.002, gt=0)
    l2: float = Field(1e-4, ge=0)
    clip: float = Field(3.0, gt=0)
    dev_share: float = Field(0.1, gt=0, lt=1)

    @property
    def flat(self) -> bool:
        """Whether the model can never find a discontinuous entity."""
        return self.scheme.startswith("bio-") if self.model == "crf" else self.max_segments == 1

    @property
    def ambiguous(self) -> bool:
        """Whether the model's output can be read by either heuristic."""
        return self.model == "graph" or (self.model == "crf" and self.scheme == "seven")


_LBFGS = {"encoder": "features", "epochs": 15, "patience": 3}

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "paper": {},
    "neural-crf": {"model": "crf"},
    "feature-crf": {"model": "crf", "encoder": "features", "epochs": 1},
    "feature-graph": {"model": "graph", **_LBFGS},
    "feature-two-stage": _LBFGS,
}
DEFAULT_PRESET = "paper"

DECODING = ("heuristic", "max_candidates")
"""The settings that may be changed after training."""


def resolve(preset: str | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """A preset's settings with some of them changed."""
    preset = preset or DEFAULT_PRESET
    if preset not in PRESETS:
        raise DiscoError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    given = {key: str(v) if isinstance(v, Path) else v for key, v in (overrides or {}).items()}
    return validate({**PRESETS[preset], **given})


def for_decoding(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    if fixed := sorted(changes.keys() - DECODING):
        raise DiscoError(f"After training only {' and '.join(DECODING)} can be set, not {', '.join(fixed)}.")
    return validate({**settings.model_dump(), **changes})


def validate(values: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] != "extra_forbidden":
            raise DiscoError(
                f"The setting {name} cannot be {problem['input']!r}. {problem['msg']}."
            ) from None
        near = " or ".join(difflib.get_close_matches(name, Settings.model_fields))
        remedy = f"Did you mean {near}?" if near else f"Choose from: {', '.join(Settings.model_fields)}."
        raise DiscoError(f"There is no setting {name!r}. {remedy}") from None
    if settings.model == "graph" and settings.encoder != "features":
        raise DiscoError("The graph model reads hand-made features. Use the preset feature-graph.")
    if settings.heuristic == "all" and not settings.ambiguous:
        raise DiscoError("Only the graph, and a CRF with scheme=seven, have a heuristic. Leave it unset.")
    if (settings.tagger or settings.lexicon) and settings.encoder != "features":
        raise DiscoError("Only the feature presets use a tagger or a lexicon. Leave them unset.")
    return settings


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
