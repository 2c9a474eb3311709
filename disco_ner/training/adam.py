"""Training by Adam on small batches, with a dev score and a checkpoint after each epoch."""

import logging
import math
import random
import time
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from disco_ner.core.errors import DiscoError
from disco_ner.core.sentence import Sentence
from disco_ner.models.base import Network
from disco_ner.training.checkpoint import Checkpoint
from disco_ner.training.data import Data
from disco_ner.training.progress import Epoch, Progress

log = logging.getLogger(__name__)

_POOL = 8  # sentences are sorted by length within this many batches, which saves most of the padding


def fit(network: Network, data: Data, seed: int, checkpoint: Checkpoint | None, resume: bool) -> Progress:
    """Leave the network with the weights of its best epoch."""
    settings, weights = network.settings, dict(network.named_parameters())
    # The loss is a mean over sentences, so l2 weighs against one sentence, as in the authors' code.
    optimizer = torch.optim.Adam(
        weights.values(), settings.learning_rate, weight_decay=settings.l2, fused=True
    )
    progress, stored = checkpoint.start(resume) if checkpoint else (Progress(), {})
    best = stored.get("best", {})
    if stored:
        network.load_state_dict(stored["weights"], strict=False)
        _restore(optimizer, stored["optimizer"])

    while not progress.finished(settings.epochs, settings.patience):
        number, began = len(progress.epochs) + 1, time.perf_counter()
        loss = _epoch(network, optimizer, data.sentences, random.Random(f"{seed} {number}"), number)
        counts = data.dev_counts(network)
        progress.epochs.append(Epoch(loss, round(time.perf_counter() - began, 2), **counts))
        if progress.best == number:
            best = {name: weight.detach().clone() for name, weight in weights.items()}
        if checkpoint:
            checkpoint.save(progress, {"weights": weights, "best": best, "optimizer": _state(optimizer)})
        log.info(
            "Epoch %2d  loss %7.3f  dev F1 %5.1f  discontinuous %5.1f  %4.0f s%s",
            *(number, loss, 100 * counts["strict"].f1, 100 * counts["discontinuous"].f1),
            *(progress.epochs[-1].seconds, "  best" if progress.best == number else ""),
        )
    network.load_state_dict(best, strict=False)
    return progress


def _epoch(
    network: Network,
    optimizer: torch.optim.Optimizer,
    sentences: Sequence[Sentence],
    rng: random.Random,
    number: int,
) -> float:
    """One pass, and its mean loss. All its chance comes from `rng`, so a resumed run repeats it."""
    settings = network.settings
    torch.manual_seed(rng.getrandbits(63))
    network.train()
    total = torch.zeros((), device=network.device)
    batches = _batches(sentences, settings.batch_size, rng)
    for batch in tqdm(batches, f"Epoch {number}", leave=False, unit="batch", disable=None):
        optimizer.zero_grad()
        loss = network.loss(network.collate(batch, gold=True))
        (loss / settings.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip, foreach=True)
        optimizer.step()
        total += loss.detach()
    if not math.isfinite(mean := total.item() / len(sentences)):
        raise DiscoError(f"The loss stopped being a number in epoch {number}. Lower learning_rate.")
    return round(mean, 5)


def _batches(sentences: Sequence[Sentence], size: int, rng: random.Random) -> list[list[Sentence]]:
    shuffled = rng.sample(sentences, len(sentences))
    batches = []
    for start in range(0, len(shuffled), size * _POOL):
        pool = sorted(shuffled[start : start + size * _POOL], key=lambda sentence: len(sentence.words))
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))


def _state(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimizer.state_dict()["state"]
    return {f"{index}.{name}": tensor for index in state for name, tensor in state[index].items()}


def _restore(optimizer: torch.optim.Optimizer, stored: Mapping[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in stored.items():
        index, _, name = key.partition(".")
        state.setdefault(int(index), {})[name] = tensor
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
