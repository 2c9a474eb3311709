"""What a model needs of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from disco_ner.core.sentence import Sentence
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


class Encoder(nn.Module, ABC):
    width: int

    @abstractmethod
    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        """The tensors that `forward` needs, on the host."""

    @abstractmethod
    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        """[N, width]: a state for each packed token."""
