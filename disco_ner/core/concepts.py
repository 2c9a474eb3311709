"""Reading the fields of an entity's concept, which is stored as it was given."""

import math
from collections.abc import Mapping
from typing import Any


def id_of(concept: Mapping[str, Any]) -> str:
    """A concept's id as it is spelt, or "" if it is missing or not a single string or number.

    Data frames write a missing id as null or NaN.
    """
    id = concept.get("id")
    if isinstance(id, bool | list | tuple | dict | None) or (isinstance(id, float) and math.isnan(id)):
        return ""
    return str(id) if str(id).strip() else ""


def rank_of(concept: Mapping[str, Any]) -> int | None:
    return rank if type(rank := concept.get("rank")) is int else None
