"""Adam on small batches, for the neural models."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor
from tqdm import tqdm

from disco_ner.core.sentence import Sentence
from disco_ner.encoders.transformer import TransformerEncoder
from disco_ner.models.base import Network
from disco_ner.training.learner import Learner

_POOL = 8  # sentences are sorted by length within this many batches, which saves most of the padding
_NEGLIGIBLE, _STEPS_BETWEEN_SWEEPS = 1e-12, 32


class Adam(Learner):
    def __init__(self, network: Network, sentences: Sequence[Sentence]) -> None:
        super().__init__(network, sentences)
        settings = network.settings
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        pretrained = {
            w for m in network.modules() if isinstance(m, TransformerEncoder) for w in m.parameters()
        }
        groups = [
            {"params": [w for w in self._weights if w not in pretrained], "lr": settings.learning_rate},
            {
                "params": [w for w in self._weights if w in pretrained],
                "lr": settings.transformer_learning_rate,
            },
        ]
        self._rates = [settings.learning_rate, settings.transformer_learning_rate]
        # The loss is a mean over sentences, so l2 weighs against one sentence, as in the authors' code.
        self._optimizer = torch.optim.Adam(groups, weight_decay=settings.l2, fused=True)
        self._averages = [weight.detach().clone() for weight in self._weights] if settings.averaging else []
        self._steps = 0

    def epoch(self, title: str, rng: random.Random) -> float:
        network, settings = self.network, self.network.settings
        total = torch.zeros((), device=network.device)
        batches = _batches(self.sentences, settings.batch_size, rng)
        for batch in tqdm(batches, title, leave=False, unit="batch", disable=None):
            self._optimizer.zero_grad()
            loss = network.loss(network.collate(batch, gold=True))
            (loss / settings.batch_size).backward()
            self._step(len(batches))
            total += loss.detach()
        return total.item() / len(self.sentences)

    @torch.no_grad()
    def _step(self, steps_an_epoch: int) -> None:
        settings = self.network.settings
        self._steps += 1
        if settings.warmup:  # the rates rise from zero, then fall back to it
            done = (self._steps - 0.5) / (steps_an_epoch * settings.epochs)
            for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
                group["lr"] = rate * min(done / settings.warmup, (1 - done) / (1 - settings.warmup))
        torch.nn.utils.clip_grad_norm_(self._weights, settings.clip, foreach=True)
        self._optimizer.step()
        if self._averages:  # early on the memory is shorter, so that the random start is soon forgotten
            memory = min(settings.averaging * steps_an_epoch, self._steps / 4)
            torch._foreach_lerp_(self._averages, list(self._weights), 1 / max(1, memory))
        if self._steps % _STEPS_BETWEEN_SWEEPS == 0:
            self._sweep()

    def _sweep(self) -> None:
        """Unused weights decay towards denormal numbers, on which Intel processors are many times slower."""
        momenta = [state["exp_avg"] for state in self._optimizer.state.values()]
        for tensor in (*self._weights, *self._averages, *momenta):
            tensor.masked_fill_(tensor.abs() < _NEGLIGIBLE, 0)

    @contextmanager
    def final_weights(self) -> Iterator[None]:
        self._exchange()
        yield
        self._exchange()

    @torch.no_grad()
    def _exchange(self) -> None:
        for weight, average in zip(self._weights, self._averages, strict=False):
            current = weight.clone()
            weight.copy_(average)
            average.copy_(current)

    def state(self) -> Mapping[str, Tensor]:
        state = self._optimizer.state_dict()["state"]
        return {
            **{f"{index}.{name}": tensor for index in state for name, tensor in state[index].items()},
            **{f"average.{index}": average for index, average in enumerate(self._averages)},
            "steps": torch.tensor(self._steps),
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        nested: dict[int, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            index, _, name = key.partition(".")
            if index.isdecimal():
                nested.setdefault(int(index), {})[name] = tensor
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": nested})
        for number, average in enumerate(self._averages):
            average.copy_(state[f"average.{number}"])
        self._steps = int(state["steps"])


def _batches(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[list[Sentence]]:
    shuffled = rng.sample(sentences, len(sentences))
    batches = []
    for start in range(0, len(shuffled), size * _POOL):
        pool = sorted(shuffled[start : start + size * _POOL], key=lambda sentence: len(sentence.words))
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))
