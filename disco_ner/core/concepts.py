"""Reading the fields of an entity's concept, which is stored as it was given."""

from collections.abc import Mapping
from typing import Any

_EXACT = 2**53  # a larger float has lost digits


def id_of(concept: Mapping[str, Any]) -> str:
    """Its id, or "" if it has no one id. Data frames write a missing id as null, and 101 as 101.0."""
    id = concept.get("id")
    if isinstance(id, float):
        return str(int(id) if id.is_integer() else id) if abs(id) < _EXACT else ""
    return "" if isinstance(id, bool | list | tuple | dict | None) or not str(id).strip() else str(id)


def rank_of(concept: Mapping[str, Any]) -> int | None:
    return rank if type(rank := concept.get("rank")) is int else None
