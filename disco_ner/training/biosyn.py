"""Training a linker after BioSyn (Sung et al. 2020)."""

import logging
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from disco_ner.core.corpus import hold_out, with_concepts_folded
from disco_ner.core.document import Document
from disco_ner.core.errors import DiscoError, counted
from disco_ner.core.labels import LabelChoice
from disco_ner.encoders.transformer import load_pretrained
from disco_ner.linker import Linker
from disco_ner.linking.dense import DenseIndex
from disco_ner.linking.index import Index
from disco_ner.linking.loading import Origin, load_terminology
from disco_ner.linking.names import as_names
from disco_ner.linking.terminology import mentions_in
from disco_ner.models.base import pick_device
from disco_ner.structures.hypergraph import IMPOSSIBLE

log = logging.getLogger(__name__)

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_SPARSE_CANDIDATES, _CANDIDATES = 10, 20
_BATCH, _DEV_SHARE = 32, 0.1
_WEIGHTS_RATE, _DECAY = 0.01, 0.01
_TOO_FEW = "Add concepts to the corpus, or use disco-ner link, which needs no training."

Example = tuple[str, str]
"""A mention's clean text and its concept's id."""


def train_linker(
    documents: Iterable[Document],
    dev: Iterable[Document] | None = None,
    *,
    terminology: Sequence[Origin] | str | PathLike[str] = (),
    mapping: str | Path | None = None,
    encoder: str | Path = ENCODER,
    epochs: int = 4,
    learning_rate: float = 1e-4,
    labels: str | Sequence[str] | None = None,
    seed: int = 1,
    device: str = "auto",
    encoding: str | None = None,
) -> Linker:
    """Train a linker on entities that have concepts. Their words join the terminology's names.

    `dev` chooses the epoch. Without it a seeded share of the documents does, and joins the names at the end.
    """
    if epochs < 0 or not learning_rate > 0:
        raise DiscoError("epochs must be 0 or more, and learning_rate above 0.")
    where, choice = pick_device(device), LabelChoice.parse(labels)
    training = [d for d in choice.apply(documents) if any(e.concept_ids for e in d.entities)]
    if not training:
        raise DiscoError(f"No training entity has a concept. {_TOO_FEW}")
    origins = [terminology] if isinstance(terminology, str | PathLike) else terminology
    whole, folds = load_terminology([*origins, training], mapping, encoding)
    training = [d for d in with_concepts_folded(training, folds) if _examples([d])]
    if not training:
        raise DiscoError(f"No training entity has exactly one concept. {_TOO_FEW}")
    if dev is None:
        training, held_out = _with_own_dev(training, seed)
        known = replace(whole, mentions=whole.mentions - mentions_in(held_out))
    else:
        known, held_out = whole, list(with_concepts_folded(choice.apply(dev, check=False), folds))
    if not (tests := _examples(held_out)):
        raise DiscoError("No dev entity has exactly one concept. Pass a --dev that has some.")
    if not any(id in known.concepts for _, id in tests):
        log.warning(
            "No dev concept is in the terminology, so dev cannot pick an epoch. "
            "Check that both spell ids alike."
        )

    with torch.random.fork_rng([where] if where.type == "cuda" else []):
        torch.manual_seed(seed % 2**63)
        index, pretrained = Index.of(known, folds), load_pretrained(str(encoder))
        dense = DenseIndex(pretrained.tables, len(index.names.texts))
        dense.encoder.transformer.load_state_dict(pretrained.weights)
        run = _Run(replace(index, dense=dense), dense.to(where), sorted(set(_examples(training))))
        accuracies = run.fit(tests, epochs, learning_rate)
    if dev is None:
        index = Index.of(whole, folds)
    dense.refresh(index.names.texts)
    name = Path(encoder).resolve().name if Path(encoder).is_dir() else str(encoder)
    history = {"encoder": name, "seed": seed, "mentions": len(run.examples), "dev_accuracy": accuracies}
    return Linker(replace(index, dense=dense), history)


def _with_own_dev(documents: Sequence[Document], seed: int) -> tuple[list[Document], list[Document]]:
    if len({document.text for document in documents}) < 2:
        raise DiscoError(
            "Training needs two different documents in which an entity has exactly one concept. Add some, "
            "or pass --dev."
        )
    training, held_out = hold_out(documents, _DEV_SHARE, seed)
    log.info(
        "No dev corpus was given, so the epoch is picked on %s.", counted(len(held_out), "held-out document")
    )
    return training, held_out


def _examples(documents: Iterable[Document]) -> list[Example]:
    return [(text, id) for text, id in as_names(mentions_in(documents)).elements() if text]


def marginal_loss(logits: Tensor, right: Tensor) -> Tensor:
    """[B]: minus the log of the probability of the right candidates, of [B, C]. With none, it is 0."""
    return (logits.logsumexp(1) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(1)) * right.any(1)


@dataclass(frozen=True)
class _Run:
    index: Index
    dense: DenseIndex
    examples: Sequence[Example]

    def fit(self, dev: Sequence[Example], epochs: int, rate: float) -> list[float]:
        """Leave the weights of the best epoch, and give each epoch's dev accuracy, from epoch 0."""
        dense = self.dense
        groups = [
            {"params": list(dense.encoder.parameters()), "lr": rate, "weight_decay": _DECAY},
            {"params": [dense.log_weights], "lr": _WEIGHTS_RATE, "weight_decay": 0},
        ]
        optimizer = torch.optim.AdamW(groups, fused=True)
        accuracies: list[float] = []
        for epoch in range(epochs + 1):
            began = time.perf_counter()
            loss = self._epoch(optimizer, f"Epoch {epoch}") if epoch else 0
            if not math.isfinite(loss):
                raise DiscoError(
                    f"The loss stopped being a number in epoch {epoch}. Lower the learning rate."
                )
            dense.refresh(self.index.names.texts)
            accuracies.append(self._accuracy(dev))
            if accuracies[-1] == max(accuracies):
                kept = epoch
                best = {name: weight.detach().clone() for name, weight in dense.named_parameters()}
            seconds = time.perf_counter() - began
            log.info(
                "Epoch %2d  loss %6.3f  dev accuracy %5.1f  %4.0f s",
                epoch,
                loss,
                100 * accuracies[-1],
                seconds,
            )
        log.info("Keeping epoch %d.", kept)
        dense.load_state_dict(best, strict=False)
        return accuracies

    def _accuracy(self, dev: Sequence[Example]) -> float:
        names, texts = self.index.names, sorted({text for text, _ in dev})
        chosen = [names.ids[names.owners_of(int(scores.argmax()))[0]] for scores in self.index.scores(texts)]
        answers = dict(zip(texts, chosen, strict=True))
        return round(sum(answers[text] == id for text, id in dev) / len(dev), 4)

    def _epoch(self, optimizer: torch.optim.Optimizer, title: str) -> float:
        """Only the mentions pass through the encoder; a candidate keeps the vector that it last got."""
        if len(self.index.names.texts) < 2:  # a lone name has no candidates
            return 0
        dense, total = self.dense, 0.0
        candidates, sparse, right = self._candidates()
        dense.train()
        # Batches of like length, in a random order, spend little on padding.
        lengths = torch.tensor([len(text) for text, _ in self.examples]) * (1 + torch.rand(len(right)))
        batches = lengths.argsort().split(_BATCH)
        for number in tqdm(
            torch.randperm(len(batches)).tolist(), title, leave=False, unit="batch", disable=None
        ):
            batch = batches[number]
            mentions = dense.embed([self.examples[at][0] for at in batch.tolist()])  # [B, D]
            cosines = torch.einsum("bd,bcd->bc", mentions, dense.vectors[candidates[batch]])
            losses = marginal_loss(dense.logits(cosines, sparse[batch]), right[batch])
            optimizer.zero_grad()
            (losses.sum() / right[batch].any(1).sum().clamp(min=1)).backward()
            optimizer.step()
            total += losses.sum().item()
        return total / len(right)

    def _candidates(self) -> tuple[Tensor, Tensor, Tensor]:
        """Each example's candidates, their sparse scores, and which are right, all [E, C].

        A mention is a name too, and is no candidate for itself, since that would teach nothing.
        """
        names, vectors = self.index.names, self.dense.vectors
        numbers = {text: number for number, text in enumerate(names.texts)}
        own = [numbers[text] for text, _ in self.examples]
        count = min(_CANDIDATES, len(names.texts) - 1)
        candidates, scores, right = [], [], []
        rows = self.index.sparse.scores([text for text, _ in self.examples])
        for (_, id), name, sparse in zip(self.examples, own, rows, strict=True):
            by_sparse, by_dense = torch.from_numpy(sparse), vectors @ vectors[name]
            by_sparse[name] = by_dense[name] = -np.inf
            first = by_sparse.topk(min(_SPARSE_CANDIDATES, count)).indices.tolist()
            chosen = list(dict.fromkeys([*first, *by_dense.topk(count).indices.tolist()]))[:count]
            candidates.append(chosen)
            scores.append(sparse[chosen].tolist())
            right.append([any(names.ids[c] == id for c in names.owners_of(other)) for other in chosen])
        device = vectors.device
        return (
            torch.tensor(candidates, dtype=torch.long, device=device),
            torch.tensor(scores, device=device),
            torch.tensor(right, dtype=torch.bool, device=device),
        )
