"""Adam on small batches, for the neural recognisers."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from disco_ner.core import Sentence
from disco_ner.models.base import Network
from disco_ner.settings.training import AdamSettings
from disco_ner.training.learner import Stepwise, in_batches

_NEGLIGIBLE, _STEPS_BETWEEN_SWEEPS = 1e-12, 32


class Adam(Stepwise[Network]):
    def __init__(
        self, network: Network, sentences: Sequence[Sentence], settings: AdamSettings, epochs: int
    ) -> None:
        super().__init__(network, sentences)
        self._settings, self._epochs = settings, epochs
        self._steps_an_epoch = math.ceil(len(sentences) / settings.batch_size) or 1
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        rates = {w: rate for encoder in network.encoders() for w, rate in encoder.learning_rates().items()}
        if settings.output_rate != 1:
            keys, named = network.row_keys(), dict(network.named_parameters())
            by_label = (named[name] for name in keys if keys[name][0][0] is not None)
            rates |= dict.fromkeys(by_label, settings.output_rate * settings.learning_rate)
        groups = [  # checkpoints number the weights in this order
            {"params": [w for w in self._weights if rates.get(w) == own], "lr": own or settings.learning_rate}
            for own in dict.fromkeys([None, *rates.values()])
        ]
        # The loss is a mean over sentences, so l2 weighs against one sentence, as in the authors' code.
        self.optimizer = torch.optim.Adam(groups, weight_decay=settings.l2, fused=True)
        self._schedule = LambdaLR(self.optimizer, self._share_of_rate)
        # Only trained weights are averaged: the whole network would mean copying fixed vectors each step.
        self._averaged = nn.ParameterList(self._weights if settings.averaging else ())
        self._average = AveragedModel(self._averaged, multi_avg_fn=self._blend)

    def batches(self, rng: random.Random) -> list[list[Sentence]]:
        return in_batches(self.examples, self._settings.batch_size, lambda sentence: len(sentence.words), rng)

    def loss(self, batch: Sequence[Sentence]) -> tuple[Tensor, int]:
        return self.network.loss(self.network.collate(batch, gold=True)), self._settings.batch_size

    @torch.no_grad()
    def step(self) -> None:
        nn.utils.clip_grad_norm_(self._weights, self._settings.clip, foreach=True)
        self.optimizer.step()
        self._schedule.step()
        if self._settings.averaging:
            self._average.update_parameters(self._averaged)
        if self._schedule.last_epoch % _STEPS_BETWEEN_SWEEPS == 0:
            # Unused weights decay towards denormal numbers, on which Intel processors are many times slower.
            momenta = [state["exp_avg"] for state in self.optimizer.state.values()]
            for tensor in (*self._weights, *self._average.parameters(), *momenta):
                tensor.masked_fill_(tensor.abs() < _NEGLIGIBLE, 0)

    def _share_of_rate(self, steps: int) -> float:
        """The factor on the learning rates at a step. With a warm-up it rises from zero, then falls back."""
        done, warmup = (steps + 0.5) / (self._steps_an_epoch * self._epochs), self._settings.warmup
        return min(done / warmup, (1 - done) / (1 - warmup)) if warmup else 1

    def _blend(self, *averages_weights_and_count: Any) -> None:
        """Update the moving average. Its memory is shorter early on, to forget the random start sooner."""
        memory = min(self._settings.averaging * self._steps_an_epoch, self._schedule.last_epoch / 4)
        get_ema_multi_avg_fn(1 - 1 / max(1, memory))(*averages_weights_and_count)

    @contextmanager
    def final_weights(self) -> Iterator[None]:
        current = {name: weight.clone() for name, weight in self._averaged.state_dict().items()}
        self._averaged.load_state_dict(self._average.module.state_dict())
        yield
        self._averaged.load_state_dict(current)

    def state(self) -> Mapping[str, Tensor]:
        state = self.optimizer.state_dict()["state"]
        return {
            **{f"{index}.{name}": tensor for index in state for name, tensor in state[index].items()},
            **self._average.module.state_dict(prefix="average."),
            "steps": torch.tensor(self._schedule.last_epoch),
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        nested: dict[str, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            owner, _, name = key.partition(".")
            nested.setdefault(owner, {})[name] = tensor
        moments = {int(index): own for index, own in nested.items() if index.isdecimal()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        self._average.module.load_state_dict(nested.get("average", {}))
        self._average.n_averaged.copy_(state["steps"])
        self._schedule = LambdaLR(self.optimizer, self._share_of_rate, last_epoch=int(state["steps"]) - 1)
