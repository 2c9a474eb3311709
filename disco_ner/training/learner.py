"""What the training loop needs of a way to fit weights."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from torch import Tensor

from disco_ner.core.sentence import Sentence
from disco_ner.models.base import Network


class Learner(ABC):
    def __init__(self, network: Network, sentences: Sequence[Sentence]) -> None:
        self.network = network
        self.sentences = sentences

    @abstractmethod
    def epoch(self, title: str, rng: random.Random) -> float:
        """Improve the weights, and give the mean loss of a sentence."""

    @contextmanager
    def final_weights(self) -> Iterator[None]:
        """Give the network, for a while, the weights that it would keep if training ended now."""
        yield

    def state(self) -> Mapping[str, Tensor]:
        """What a checkpoint must hold besides the weights."""
        return {}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        assert not state
