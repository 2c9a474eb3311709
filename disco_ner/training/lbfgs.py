"""L-BFGS on the whole corpus, for the feature models that crfsuite cannot train."""

import random
from collections.abc import Sequence

import torch
from tqdm import tqdm

from disco_ner.core import Sentence
from disco_ner.models.base import Network, by_length
from disco_ner.settings.training import LBFGSSettings
from disco_ner.training.learner import Learner

_ITERATIONS = 20  # in an epoch
_MEMORY = 8  # past steps, each twice the size of the weights
_BATCH_TOKENS = 16_384


class LBFGS(Learner[Network]):
    """Minimises the summed loss plus λ‖w‖². A resumed run has the weights but not the past steps."""

    def __init__(self, network: Network, sentences: Sequence[Sentence], settings: LBFGSSettings) -> None:
        super().__init__(network, sentences)
        self._l2 = settings.feature_l2
        self._batches = [
            network.collate([sentences[index] for index in indices], gold=True)
            for indices in by_length(sentences, _BATCH_TOKENS)
        ]
        self._optimizer = torch.optim.LBFGS(
            network.parameters(), max_iter=_ITERATIONS, history_size=_MEMORY, line_search_fn="strong_wolfe"
        )

    def epoch(self, title: str, rng: random.Random) -> float:
        network = self.network
        seen: list[float] = []

        def objective() -> float:
            self._optimizer.zero_grad()
            penalty = self._l2 * torch.stack([w.square().sum() for w in network.parameters()]).sum()
            penalty.backward()
            total = penalty.item()
            for batch in self._batches:
                loss = network.loss(batch)
                loss.backward()
                total += loss.item()
            bar.update()
            seen.append(total)
            return total

        with tqdm(desc=title, leave=False, unit="pass", disable=None) as bar:
            self._optimizer.step(objective)
        return min(seen) / len(self.examples)
