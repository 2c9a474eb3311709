"""What the recogniser needs of any model."""

from collections.abc import Sequence
from typing import Protocol

from disco_ner.core.sentence import Mention, Sentence


class Model(Protocol):
    def predict(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        """Each sentence's mentions. They depend on neither the other sentences nor their order."""
