"""What the settings of every part have in common. docs/settings.md describes each field.

A stored model takes the default of any field that is newer than it is. So a default never changes, and
a new field's default is the behaviour from before the field. Presets may differ from it freely.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field


class Part(BaseModel):
    """The settings of one part. A field that is a `Part` itself holds those of a part within it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Shapes:
    """Marks a field that gives the weights their shape or meaning, so that fine-tuning must keep it.

    `aspect` picks what must stay the same: the whole value, or only whether it is zero.
    """

    aspect: Callable[[Any], object]


@dataclass(frozen=True)
class ReadIf:
    """Marks a field that only some models use. `holds` takes a model's `Settings`, and says if it does."""

    holds: Callable[[Any], bool]


Value = TypeVar("Value")
Shaping = Annotated[Value, Shapes(lambda value: value)]
AddsLayer = Annotated[Value, Shapes(bool)]
"""Any value but zero adds a layer, so fine-tuning may change the value but not turn it on or off."""
Share = Annotated[float, Field(ge=0, lt=1)]
