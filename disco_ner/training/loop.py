"""The one training loop, for recognisers and linkers: after each epoch, a dev score and a checkpoint."""

import math
import random
import time
from collections.abc import Callable

import torch

from disco_ner.core import DiscoError, log
from disco_ner.storage.weights import restore, stored_names
from disco_ner.training.checkpoint import Checkpoint
from disco_ner.training.learner import Learner
from disco_ner.training.progress import Epoch, Progress


def epoch(learner: Learner[torch.nn.Module], number: int, seed: int) -> float:
    """Train for one epoch, unless it is number 0, and give its loss."""
    rng = random.Random(f"{seed} {number}")  # seeded anew each epoch, so that a resumed run repeats it
    torch.manual_seed(rng.getrandbits(63))
    learner.network.train()
    loss = learner.epoch(f"Epoch {number}", rng) if number and learner.examples else 0.0
    if not math.isfinite(loss):
        raise DiscoError(f"The loss stopped being a number in epoch {number}. Lower learning_rate.")
    return loss


def fit(
    learner: Learner[torch.nn.Module],
    score_on_dev: Callable[[], object],
    progress: Progress,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Add epochs to `progress` until it is finished, and leave the network with the weights of the best."""
    network = learner.network
    weights = stored_names({name: w for name, w in network.named_parameters() if w.requires_grad})
    stored = checkpoint.start(progress) if checkpoint else {}
    best = stored.get("best", {})
    if stored:
        restore(network, stored["weights"], strict=False)
        learner.restore(stored.get("optimizer", {}))

    while not progress.finished:
        number, began = progress.first + len(progress.epochs), time.perf_counter()
        loss = epoch(learner, number, seed)
        with learner.final_weights():
            score, seconds = score_on_dev(), time.perf_counter() - began
            progress.epochs.append(Epoch(round(loss, 5), round(seconds, 2), score))
            if is_best := progress.best == number:
                best = {name: weight.detach().clone() for name, weight in weights.items()}
        if checkpoint:
            checkpoint.save(progress, {"weights": weights, "best": best, "optimizer": learner.state()})
        mark = "  best" * (is_best and not progress.keeps_last)
        log.info("Epoch %2d  loss %7.3f  %s  %4.0f s%s", number, loss, score, seconds, mark)
    restore(network, best, strict=False)
