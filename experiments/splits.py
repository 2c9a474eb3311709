"""A corpus in three parts."""

from collections.abc import Sequence
from dataclasses import dataclass

from disco_ner import Document


@dataclass(frozen=True)
class Splits:
    """`format` is the one in which test predictions are written, besides JSONL."""

    train: Sequence[Document]
    dev: Sequence[Document]
    test: Sequence[Document]
    format: str | None = None
