"""The adapter between typed settings and the flat names of --set, `settings=` and stored files.

A setting's flat name is its field's name. Two more, `model` and `encoder`, choose the types of those parts.
"""

from collections.abc import Iterable, Iterator, Mapping
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from disco_ner.core import DiscoError
from disco_ner.settings import models, training
from disco_ner.settings.encoders import ENCODERS, FeatureSettings, TransformerSettings
from disco_ner.settings.part import Part, ReadIf, Shapes
from disco_ner.settings.whole import AnySettings, Settings

_KINDS = {"model": "two-stage", "encoder": "lstm"}
_MODELS = {
    "two-stage": models.NeuralTwoStageSettings,
    "crf": models.CRFSettings,
    "graph": models.GraphSettings,
}
_OF_EVERY_MODEL = (training.Schedule, training.TextSettings, models.DecodingSettings)


def composed(values: Mapping[str, Any]) -> AnySettings:
    """Typed settings from flat names and values. Names of parts that the model lacks are ignored."""
    kinds = {**_KINDS, **values}
    for name, choices in (("model", list(_MODELS)), ("encoder", list(ENCODERS))):
        if kinds[name] not in choices:
            raise DiscoError(
                f"The setting {name} cannot be {kinds[name]!r}. Choose from: {', '.join(choices)}."
            )
    encoder, model = _encoder_type(kinds["encoder"]), _MODELS[kinds["model"]]
    optimizer = training.LBFGSSettings if encoder is FeatureSettings else training.AdamSettings
    if encoder is FeatureSettings and model is models.NeuralTwoStageSettings:
        model = models.TwoStageSettings
    if encoder is not FeatureSettings and model is models.GraphSettings:
        raise DiscoError("The graph model reads hand-made features. Use the preset feature-graph.")
    if encoder is TransformerSettings and not values.get("transformer"):
        raise DiscoError("The transformer encoder needs a name or folder. Set transformer.")
    return Settings(*(_filled(part, values) for part in (encoder, model, optimizer, *_OF_EVERY_MODEL)))


def changed(settings: AnySettings, **values: Any) -> AnySettings:
    return composed(flattened(settings) | values)


def flattened(settings: AnySettings) -> dict[str, Any]:
    """Flat names and values from typed settings, for only the parts that the model has."""
    values = {name: value for name, value, _ in fields(vars(settings).values())}
    return {"model": settings.model.kind, "encoder": settings.encoder.kind} | values


def stored(settings: AnySettings) -> dict[str, Any]:
    """What files hold: every flat name, with the default where the model has no such part."""
    return defaults() | flattened(settings)


def unknown(values: Mapping[str, Any]) -> set[str]:
    """The stored names that belong to no part of this release."""
    kind = values.get("encoder")
    return values.keys() - defaults() - set(_encoder_type(kind).model_fields if kind in ENCODERS else ())


def read_by(settings: AnySettings) -> set[str]:
    """The names of the settings that have an effect on this model."""
    idle = {name for name, _, mark in _marked(settings, ReadIf) if not mark.holds(settings)}
    return flattened(settings).keys() - idle


def shape(settings: AnySettings) -> dict[str, object]:
    """What two models must have alike for one to take the other's weights."""
    aspects = {name: mark.aspect(value) for name, value, mark in _marked(settings, Shapes)}
    return {"model": settings.model.kind, "encoder": settings.encoder.kind} | aspects


def defaults() -> dict[str, Any]:
    """The flat names that every stored file has, with their defaults.

    An encoder that keeps its settings beside its code is left out, so that it has no effect on other models.
    """
    encoders = (_encoder_type(kind) for kind, places in ENCODERS.items() if places[0].startswith("settings."))
    optimizers = (training.AdamSettings, training.LBFGSSettings)
    parts = (*encoders, *_MODELS.values(), *optimizers, *_OF_EVERY_MODEL)
    return _KINDS | {name: value for name, value, _ in fields(part() for part in parts)}


def fields(parts: Iterable[Part]) -> Iterator[tuple[str, Any, list[Any]]]:
    """The name, value and marks of each setting of these parts, and of the parts within them."""
    for part in parts:
        for name, field in type(part).model_fields.items():
            value = getattr(part, name)
            yield from fields([value]) if isinstance(value, Part) else [(name, value, field.metadata)]


def _marked(settings: AnySettings, kind: type) -> list[tuple[str, Any, Any]]:
    found = fields(vars(settings).values())
    return [(name, value, mark) for name, value, marks in found for mark in marks if isinstance(mark, kind)]


def _encoder_type(kind: str) -> Any:
    return resolve_name(f"disco_ner.{ENCODERS[kind][0]}")


def _filled(part: Any, values: Mapping[str, Any]) -> Any:
    own = {name: values[name] for name in part.model_fields if name in values}
    within = {n: type(f.default) for n, f in part.model_fields.items() if isinstance(f.default, Part)}
    try:
        return part(**own | {name: _filled(inner, values) for name, inner in within.items()})
    except ValidationError as error:
        wrong = error.errors()[0]
        raise DiscoError(
            f"The setting {wrong['loc'][0]} cannot be {wrong['input']!r}. {wrong['msg']}."
        ) from None
