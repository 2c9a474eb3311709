"""BioSyn (Sung et al. 2020), the linker of the FuzzyBIO paper: a mention learns to be near its synonyms."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from disco_ner.linking.dense import DenseIndex
from disco_ner.linking.index import Index
from disco_ner.structures.hypergraph import IMPOSSIBLE
from disco_ner.training.learner import Stepwise
from disco_ner.training.progress import DevAccuracy

_SPARSE_CANDIDATES, _CANDIDATES = 10, 20
_BATCH, _WEIGHTS_RATE, _DECAY = 32, 0.01, 0.01
_PRIOR = [(1.0, True), (0.0, False)] * 3

Example = tuple[str, str]
"""A mention's clean text and its concept's id."""


def marginal_loss(logits: Tensor, right: Tensor) -> Tensor:
    """[B]: minus the log of the probability of the right candidates, of [B, C]. With none, it is 0."""
    return (logits.logsumexp(1) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(1)) * right.any(1)


class BioSyn(Stepwise[DenseIndex]):
    """Trains a linker's encoder to score each mention's synonyms above its other candidate names.

    Only the mentions pass through the encoder in a step. A candidate keeps its vector from the last
    `score`.
    """

    def __init__(self, index: Index, examples: Sequence[Example], learning_rate: float) -> None:
        assert index.dense
        super().__init__(index.dense, examples)
        self._index = index
        groups = [
            {"params": list(index.dense.encoder.parameters()), "lr": learning_rate, "weight_decay": _DECAY},
            {"params": [index.dense.log_weights], "lr": _WEIGHTS_RATE, "weight_decay": 0},
        ]
        self.optimizer = torch.optim.AdamW(groups, fused=True)
        self._random = torch.get_rng_state()

    def epoch(self, title: str, rng: random.Random) -> float:
        """It is never resumed, and keeps one stream of random numbers, so a seed gives what it always has."""
        torch.set_rng_state(self._random)
        loss, self._random = super().epoch(title, rng), torch.get_rng_state()
        return loss

    def score(self, dev: Sequence[Example]) -> DevAccuracy:
        """Give every name a fresh vector, and link the dev mentions."""
        return DevAccuracy(round(float(np.mean([right for _, right in self._linked(dev)])), 4))

    def calibration(self, dev: Sequence[Example]) -> tuple[float, float]:
        """The slope and intercept from a score to the log-odds of being right on dev (Platt 1999).

        A few made-up cases keep it sensible where dev is small.
        """
        scores, right = zip(*self._linked(dev), *_PRIOR, strict=True)
        fitted = LogisticRegression(C=100).fit(np.array(scores)[:, None], right)
        return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])

    def _linked(self, dev: Sequence[Example]) -> list[tuple[float, bool]]:
        """Each mention's best score, and whether that name's concept is right."""
        names, texts = self._index.names, sorted({text for text, _ in dev})
        self.network.refresh(names.texts)
        best = {
            text: (float(scores.max()), names.ids[names.owners_of(int(scores.argmax()))[0]])
            for text, scores in zip(texts, self._index.scores(texts), strict=True)
        }
        return [(best[text][0], best[text][1] == id) for text, id in dev]

    def batches(self, rng: random.Random) -> list[tuple[Tensor, ...]]:
        """An epoch's batches, in a random order. Each has mentions of like length, to save padding."""
        if len(self._index.names.texts) < 2:  # a lone name has no candidates
            return []
        tables = self._candidates()
        lengths = torch.tensor([len(text) for text, _ in self.examples]) * (
            1 + torch.rand(len(self.examples))
        )
        batches = [(rows, *(table[rows] for table in tables)) for rows in lengths.argsort().split(_BATCH)]
        return [batches[number] for number in torch.randperm(len(batches)).tolist()]

    def loss(self, batch: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        dense, (rows, candidates, sparse, right) = self.network, batch
        mentions = dense.embed([self.examples[row][0] for row in rows.tolist()])  # [B, D]
        cosines = torch.einsum("bd,bcd->bc", mentions, dense.vectors[candidates])
        return marginal_loss(dense.logits(cosines, sparse), right).sum(), right.any(1).sum().clamp(min=1)

    def _candidates(self) -> list[Tensor]:
        """Each example's candidates, their sparse scores, and which are right, all [E, C].

        A mention is a name too, and is no candidate for itself, since that would teach nothing.
        """
        names, vectors, rows = self._index.names, self.network.vectors, []
        numbers = {text: number for number, text in enumerate(names.texts)}
        count, texts = min(_CANDIDATES, len(names.texts) - 1), [text for text, _ in self.examples]
        for (text, id), sparse in zip(self.examples, self._index.sparse.scores(texts), strict=True):
            by_sparse, by_dense = torch.from_numpy(sparse), vectors @ vectors[numbers[text]]
            by_sparse[numbers[text]] = by_dense[numbers[text]] = -np.inf
            first = by_sparse.topk(min(_SPARSE_CANDIDATES, count)).indices.tolist()
            chosen = list(dict.fromkeys([*first, *by_dense.topk(count).indices.tolist()]))[:count]
            right = [any(names.ids[c] == id for c in names.owners_of(other)) for other in chosen]
            rows.append((chosen, sparse[chosen].tolist(), right))
        return [torch.tensor(column, device=vectors.device) for column in zip(*rows, strict=True)]
