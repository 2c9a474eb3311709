"""Counts that add up, and the scores that follow from them."""

from dataclasses import dataclass
from typing import Any


class Figures:
    """A dataclass of results, which --json prints."""

    def to_dict(self) -> dict[str, Any]:
        return _plain(vars(self))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.to_dict() if hasattr(value, "to_dict") else value


@dataclass(frozen=True)
class Counts:
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.tp else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0

    def to_dict(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "tp", "fp", "fn")}


@dataclass(frozen=True)
class Share:
    right: int = 0
    total: int = 0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.right + other.right, self.total + other.total)

    @property
    def value(self) -> float:
        return self.right / self.total if self.right else 0.0

    def to_dict(self) -> dict[str, float]:
        return {"value": self.value, "right": self.right, "total": self.total}
