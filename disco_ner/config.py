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
    encoder: Literal["lstm", "transformer", "features"] = "lstm"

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
    subwords: bool = False
    word_dropout: float = Field(0.0, ge=0, lt=1)
    state_dropout: float = Field(0.0, ge=0, lt=1)
    own_vectors: bool = False
    language_model: float = Field(0.0, ge=0)
    transformer: str | None = None
    frozen_layers: int | None = Field(None, ge=0)

    # The two stages
    span_hidden: int = Field(128, ge=1)
    entity_hidden: int = Field(64, ge=1)
    max_segment_length: int = Field(6, ge=1)
    max_segments: int = Field(3, ge=1)
    max_candidates: int = Field(4096, ge=1)
    shared_encoder: bool = True
    coverage: float = Field(0.0, ge=0, le=1)
    gap_features: bool = False
    neighbours: bool = False
    predicted_segments: bool = False
    shared_parts: bool = False
    discontinuous_weight: float = Field(1.0, gt=0)
    screen: float = Field(0.0, ge=0, lt=1)
    span_bound: float | None = None
    segment_threshold: float = Field(0.0, ge=0, lt=1)
    threshold: float | None = Field(None, ge=0, le=1)

    # The baselines
    scheme: Literal[
        "seven", "biohd", "biohd1234", "multilabel", "bio-ignore", "bio-fragments", "fuzzybio"
    ] = "seven"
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
    transformer_learning_rate: float = Field(3e-5, gt=0)
    warmup: float = Field(0.0, ge=0, lt=1)
    averaging: float = Field(0.0, ge=0)
    dev_share: float = Field(0.1, gt=0, lt=1)

    @property
    def flat(self) -> bool:
        """Whether the model can never find a discontinuous entity."""
        return self.scheme.startswith(("bio-", "fuzzy")) if self.model == "crf" else self.max_segments == 1

    @property
    def ambiguous(self) -> bool:
        """Whether the model's output can be read by either heuristic."""
        return self.model == "graph" or (self.model == "crf" and self.scheme == "seven")

    @property
    def unread(self) -> set[str]:
        """The settings that this kind of model has no use for."""
        two_stage, features, lstm = (
            self.model == "two-stage",
            self.encoder == "features",
            self.encoder == "lstm",
        )
        read_if = {
            "embedding_dim word_hidden character_hidden subwords own_vectors": lstm,
            "word_dropout state_dropout": lstm,
            "vectors max_vectors": self.encoder != "transformer",
            "transformer dropout batch_size learning_rate l2 clip warmup averaging": not features,
            "transformer_learning_rate frozen_layers": self.encoder == "transformer",
            "tagger lexicon clusters min_feature_count feature_l2": features,
            "max_segment_length coverage predicted_segments segment_threshold": two_stage,
            "discontinuous_weight": two_stage,
            "span_hidden entity_hidden gap_features neighbours shared_parts screen": two_stage
            and not features,
            "span_bound": two_stage and not (features or self.screen or self.segment_threshold),
            "shared_encoder language_model": two_stage and lstm,
            "max_segments": self.model != "crf",
            "scheme": self.model == "crf",
            "graph": self.model == "graph",
            "threshold": self.model != "graph",
            "heuristic": self.ambiguous,
            "epochs patience": not (features and self.model == "crf"),
        }
        return {name for names, read in read_if.items() if not read for name in names.split()}


_IMPROVED = {
    "coverage": 0.99,
    "gap_features": True,
    "neighbours": True,
    "predicted_segments": True,
    "shared_parts": True,
    "discontinuous_weight": 3.0,
    "screen": 0.02,
    "segment_threshold": 0.05,
}
_TRANSFORMER = {
    "encoder": "transformer",
    "dropout": 0.2,
    "learning_rate": 0.001,
    "l2": 0.0,
    "clip": 1.0,
    "warmup": 0.1,
    "transformer_learning_rate": 5e-5,
    "frozen_layers": 0,
    "epochs": 6,
}
_LBFGS = {"encoder": "features", "epochs": 15, "patience": 3}

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "fast": _IMPROVED
    | {
        "embedding_dim": 100,
        "span_hidden": 64,
        "dropout": 0.6,
        "subwords": True,
        "own_vectors": True,
        "language_model": 0.2,
        "word_dropout": 0.1,
        "state_dropout": 0.4,
        "batch_size": 32,
        "learning_rate": 0.004,
        "averaging": 2.0,
        "epochs": 40,
        "patience": 5,
    },
    "accurate": _IMPROVED | _TRANSFORMER | {"transformer": "FacebookAI/roberta-base"},
    "paper": {},
    "neural-crf": {"model": "crf"},
    "feature-crf": {"model": "crf", "encoder": "features", "epochs": 1, "feature_l2": 2.0},
    "feature-graph": {"model": "graph", **_LBFGS, "feature_l2": 2.0},
    "feature-two-stage": {**_LBFGS, "feature_l2": 1.0},
}
DEFAULT_PRESET = "fast"

DECODING = ("threshold", "heuristic", "max_candidates", "span_bound")
"""The settings that may be changed after training."""

SHAPING = (
    *("model", "encoder", "transformer", "vectors", "max_vectors", "own_vectors", "embedding_dim"),
    *("word_hidden", "character_hidden", "subwords", "span_hidden", "entity_hidden", "shared_encoder"),
    *("gap_features", "neighbours", "scheme"),
)
"""The settings that give the weights their meaning, which fine-tuning cannot change."""

_OPTIONAL_LAYERS = ("language_model", "screen")  # nor can it turn these on or off


def resolve(preset: str | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """A preset's settings with some of them changed."""
    preset = preset or DEFAULT_PRESET
    if preset not in PRESETS:
        raise DiscoError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    base, given = dict(PRESETS[preset]), _given(overrides)
    if given.get("transformer") and (base | given).get("encoder") != "features" and "transformer" not in base:
        # A transformer needs its own way of training.
        base = {
            key: value for key, value in base.items() if key in _IMPROVED or key == "model"
        } | _TRANSFORMER
    return _changed(base, given)


def for_fine_tuning(settings: Settings, overrides: Mapping[str, Any] | None) -> Settings:
    """A trained model's settings with some changed. What dev chose for it is chosen afresh."""
    if settings.encoder == "features":
        raise DiscoError("A feature model cannot be fine-tuned. Train a new one on both corpora together.")
    changed = _changed(settings.model_dump() | {"threshold": None, "span_bound": None}, _given(overrides))
    fixed = [name for name in SHAPING if getattr(changed, name) != getattr(settings, name)]
    fixed += [
        name for name in _OPTIONAL_LAYERS if bool(getattr(changed, name)) != bool(getattr(settings, name))
    ]
    if fixed:
        raise DiscoError(f"With --init, {', '.join(fixed)} must stay as in that model. Leave it unset.")
    return changed


def _given(overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    return {key: str(value) if isinstance(value, Path) else value for key, value in (overrides or {}).items()}


def _changed(base: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    """A change that would do nothing is an error, lest a user believe in it."""
    # Limits that the user sets are not raised to suit the corpus.
    limits = {"coverage": 0} if given.keys() & {"max_segment_length", "max_segments"} else {}
    settings = validate({**base, **limits, **given})
    if idle := sorted(given.keys() & settings.unread):
        raise DiscoError(
            f"A {settings.model} model with the {settings.encoder} encoder has no use for {', '.join(idle)}. "
            "Leave that unset, or choose a preset that uses it."
        )
    return settings


def for_decoding(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    if fixed := sorted(changes.keys() - DECODING):
        raise DiscoError(f"After training only {', '.join(DECODING)} can be set, not {', '.join(fixed)}.")
    changed = _changed(settings.model_dump(), changes)
    if settings.threshold is not None and changed.threshold is None:
        raise DiscoError("This model needs a threshold. Give a number from 0 to 1.")
    return changed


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
    if settings.encoder == "transformer" and not settings.transformer:
        raise DiscoError("The transformer encoder needs a name or folder. Set transformer.")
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
