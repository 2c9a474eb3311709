"""Adam on small batches, for the neural models."""

import random
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from disco_ner.core.sentence import Sentence
from disco_ner.models.base import Network
from disco_ner.training.learner import Learner

_POOL = 8  # sentences are sorted by length within this many batches, which saves most of the padding


class Adam(Learner):
    def __init__(self, network: Network, sentences: Sequence[Sentence]) -> None:
        super().__init__(network, sentences)
        settings = network.settings
        # The loss is a mean over sentences, so l2 weighs against one sentence, as in the authors' code.
        self._optimizer = torch.optim.Adam(
            network.parameters(), settings.learning_rate, weight_decay=settings.l2, fused=True
        )

    def epoch(self, title: str, rng: random.Random) -> float:
        network, settings = self.network, self.network.settings
        total = torch.zeros((), device=network.device)
        batches = _batches(self.sentences, settings.batch_size, rng)
        for batch in tqdm(batches, title, leave=False, unit="batch", disable=None):
            self._optimizer.zero_grad()
            loss = network.loss(network.collate(batch, gold=True))
            (loss / settings.batch_size).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip, foreach=True)
            self._optimizer.step()
            total += loss.detach()
        return total.item() / len(self.sentences)

    def state(self) -> Mapping[str, Tensor]:
        state = self._optimizer.state_dict()["state"]
        return {f"{index}.{name}": tensor for index in state for name, tensor in state[index].items()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        nested: dict[int, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            index, _, name = key.partition(".")
            nested.setdefault(int(index), {})[name] = tensor
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": nested})


def _batches(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[list[Sentence]]:
    shuffled = rng.sample(sentences, len(sentences))
    batches = []
    for start in range(0, len(shuffled), size * _POOL):
        pool = sorted(shuffled[start : start + size * _POOL], key=lambda sentence: len(sentence.words))
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))
