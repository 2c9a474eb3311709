"""What a model needs of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from disco_ner.core import Sentence
from disco_ner.settings.encoders import EncoderSettings
from disco_ner.structures.packing import Packing

Tables = Mapping[str, Sequence[str]]
"""A model's named lists of strings, such as its labels and words. With its settings, they fix its shape."""

Inputs = Mapping[str, Tensor]


RowKeys = Sequence[tuple[str | None, str]]
"""For each row of a weight, its label, if it has one, and what else it stands for."""


class Keyed(ABC):
    """A module with weights whose rows stand for entries of the tables. Fine-tuning moves such rows."""

    @abstractmethod
    def own_row_keys(self) -> Mapping[str, RowKeys]: ...


def numbered(*lists: Sequence[str]) -> dict[str, int]:
    """Rows from 1. Row 0 is for whatever is not listed."""
    return {item: row for row, item in enumerate((item for items in lists for item in items), 1)}


def keys_of(rows: Mapping[str, int]) -> RowKeys:
    return [(None, item) for item in ("", *rows)]


def linear_keys(layer: str, keys: RowKeys) -> dict[str, RowKeys]:
    return {f"{layer}.weight": keys, f"{layer}.bias": keys}


@dataclass(frozen=True)
class Start:
    """What an untrained encoder is made from.

    `settings` are those to store, which keep only the names of any files that were read. `initialise` gives
    the encoder, once it is made, any weights that it does not start at random.
    """

    settings: EncoderSettings
    tables: Tables
    initialise: Callable[[Any], object] = id


class Encoder(nn.Module, ABC):
    """Gives each token a state of `width` numbers. It is made by `Encoder(settings, tables)`.

    An encoder with a `learning_rate` trains at that, and not at the optimiser's.
    """

    width: int
    learning_rate: float | None = None

    @classmethod
    @abstractmethod
    def start(cls, settings: Any, sentences: Sequence[Sentence]) -> Start:
        """Gather what a new encoder needs from its training sentences, and from the files in its settings."""

    @classmethod
    def grown(cls, settings: Any, tables: Tables, sentences: Sequence[Sentence]) -> Tables:
        """The tables that change when a trained encoder is fine-tuned on these sentences."""
        return {}

    @abstractmethod
    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        """The tensors that `forward` needs, on the host."""

    @abstractmethod
    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        """[N, width]: a state for each packed token."""
