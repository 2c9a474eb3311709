"""What a model needs of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from disco_ner.core.sentence import Sentence
from disco_ner.structures.packing import Packing

Tables = Mapping[str, Sequence[str]]
"""A model's named lists of strings, such as its labels and words. With its settings, they fix its shape."""

Inputs = Mapping[str, Tensor]


class Encoder(nn.Module, ABC):
    width: int

    @abstractmethod
    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        """The tensors that `forward` needs, on the host."""

    @abstractmethod
    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        """[N, width]: a state for each packed token."""
