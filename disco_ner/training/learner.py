"""What the training loop needs of a way to fit weights."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

Module = TypeVar("Module", bound=nn.Module, covariant=True)
Item = TypeVar("Item")

_POOL = 8  # examples are sorted by length within this many batches, which saves most of the padding


class Learner(ABC, Generic[Module]):
    """Fits a network to its examples: sentences for a recogniser, and mentions for a linker."""

    def __init__(self, network: Module, examples: Sequence[Any]) -> None:
        self.network, self.examples = network, examples

    @abstractmethod
    def epoch(self, title: str, rng: random.Random) -> float:
        """Improve the weights, and give the mean loss of an example."""

    @contextmanager
    def final_weights(self) -> Iterator[None]:
        """Give the network, for a while, the weights that it would keep if training ended now."""
        yield

    def state(self) -> Mapping[str, Tensor]:
        """What a checkpoint must hold besides the weights."""
        return {}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        assert not state


class Stepwise(Learner[Module]):
    """A learner that takes one step of its optimiser for each batch."""

    optimizer: torch.optim.Optimizer

    @abstractmethod
    def batches(self, rng: random.Random) -> Sequence[Any]:
        """An epoch's batches, in order."""

    @abstractmethod
    def loss(self, batch: Any) -> tuple[Tensor, Tensor | int]:
        """The batch's summed loss, and what a step divides it by."""

    def step(self) -> None:
        self.optimizer.step()

    def epoch(self, title: str, rng: random.Random) -> float:
        total: Tensor | float = 0.0
        for batch in tqdm(self.batches(rng), title, leave=False, unit="batch", disable=None):
            self.optimizer.zero_grad()
            loss, size = self.loss(batch)
            (loss / size).backward()
            self.step()
            total += loss.detach()
        return float(total) / len(self.examples)


def in_batches(
    examples: Sequence[Item], size: int, length: Callable[[Item], int], rng: random.Random
) -> list[list[Item]]:
    """Random batches of examples of like length."""
    shuffled, batches = rng.sample(examples, len(examples)), []
    for start in range(0, len(shuffled), size * _POOL):
        pool = sorted(shuffled[start : start + size * _POOL], key=length)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))
