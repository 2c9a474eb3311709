"""The training loop: after each epoch, a dev score and a checkpoint."""

import logging
import math
import random
import time

import torch

from disco_ner.core.errors import DiscoError
from disco_ner.training.checkpoint import Checkpoint
from disco_ner.training.learner import Learner
from disco_ner.training.progress import Epoch, Progress
from disco_ner.training.tuning import Tuner

log = logging.getLogger(__name__)


def fit(learner: Learner, tuner: Tuner, seed: int, checkpoint: Checkpoint | None, resume: bool) -> Progress:
    """Leave the network with the weights of its best epoch."""
    network = learner.network
    settings = network.settings
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    progress, stored = checkpoint.start(resume) if checkpoint else (Progress(), {})
    best = stored.get("best", {})
    if stored:
        network.load_state_dict(stored["weights"], strict=False)
        learner.restore(stored.get("optimizer", {}))

    while not progress.finished(settings):
        number, began = len(progress.epochs) + 1, time.perf_counter()
        rng = random.Random(f"{seed} {number}")  # all of an epoch's chance, so that a resumed run repeats it
        torch.manual_seed(rng.getrandbits(63))
        network.train()
        loss = learner.epoch(f"Epoch {number}", rng)
        if not math.isfinite(loss):
            raise DiscoError(f"The loss stopped being a number in epoch {number}. Lower learning_rate.")
        with learner.final_weights():
            counts = tuner.tune()
            progress.epochs.append(Epoch(round(loss, 5), round(time.perf_counter() - began, 2), **counts))
            if progress.best == number:
                best = {name: weight.detach().clone() for name, weight in weights.items()}
        if checkpoint:
            checkpoint.save(progress, {"weights": weights, "best": best, "optimizer": learner.state()})
        log.info(
            "Epoch %2d  loss %7.3f  dev F1 %5.1f  discontinuous %5.1f  %4.0f s%s",
            *(number, loss, 100 * counts["strict"].f1, 100 * counts["discontinuous"].f1),
            *(progress.epochs[-1].seconds, "  best" if progress.best == number else ""),
        )
    network.load_state_dict(best, strict=False)
    return progress
