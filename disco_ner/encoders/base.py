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
"""What each row of a weight matrix stands for: a label or None, and a name such as a word or a tag."""


class Keyed(ABC):
    """A module whose weights have a row for each word or label.

    Fine-tuning changes those lists, and uses the keys to move each trained row to its new place.
    """

    @abstractmethod
    def own_row_keys(self) -> Mapping[str, RowKeys]: ...


def numbered(*lists: Sequence[str]) -> dict[str, int]:
    """Give each item a row number, from 1. Row 0 is for whatever is not listed."""
    return {item: row for row, item in enumerate((item for items in lists for item in items), 1)}


def keys_of(rows: Mapping[str, int]) -> RowKeys:
    return [(None, item) for item in ("", *rows)]


def linear_keys(layer: str, keys: RowKeys) -> dict[str, RowKeys]:
    return {f"{layer}.weight": keys, f"{layer}.bias": keys}


@dataclass(frozen=True)
class Start:
    """All that is needed to make an untrained encoder.

    `settings` are the ones to store with the model, in which a file's path is cut down to its name.
    `initialise` is called on the new encoder, to load any weights that do not start at random.
    """

    settings: EncoderSettings
    tables: Tables
    initialise: Callable[[Any], object] = lambda encoder: None


class Encoder(nn.Module, ABC):
    """Gives each token a state: a vector of `width` numbers. It is made by `Encoder(settings, tables)`."""

    width: int
    int8 = False
    """The model's setting, which only a transformer reads."""
    reads_only_words = False
    """If so, prediction does not work out a sentence's section or spacing."""

    @classmethod
    @abstractmethod
    def start(cls, settings: Any, sentences: Sequence[Sentence]) -> Start:
        """Gather what a new encoder needs from its training sentences, and from the files in its settings."""

    @classmethod
    def grown(cls, settings: Any, tables: Tables, sentences: Sequence[Sentence]) -> Tables:
        """The tables that change when a trained encoder is fine-tuned on these sentences."""
        return {}

    @classmethod
    def narrowed(cls, settings: Any, tables: Tables, sentences: Sequence[Sentence]) -> Tables:
        """Any tables cut down to what these sentences use. Their weights must be `Keyed`."""
        return {}

    def learning_rates(self) -> dict[Tensor, float]:
        """The weights that train at a rate of their own, and not at the optimiser's."""
        return {}

    @abstractmethod
    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        """Turn sentences into the tensors that `forward` needs, on the CPU."""

    @abstractmethod
    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        """A state for each of the batch's N tokens, laid end to end: [N, width]."""
