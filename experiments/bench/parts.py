"""What is measured from inside: the machine's limit, the stages of prediction, latency and training."""

import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from disco_ner import Document, Recognizer, read, write
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.transformer import TransformerEncoder
from disco_ner.models.base import Network
from disco_ner.models.two_stage.neural import NeuralTwoStage
from disco_ner.settings.training import AdamSettings
from disco_ner.text.layout import Layout, annotated
from disco_ner.training.adam import Adam
from experiments.bench.commands import SENTENCE

Result = TypeVar("Result")
_SIDE = 2048


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    began, result = time.perf_counter(), work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - began, result


def matrix_rate(device: torch.device) -> float:
    """Float32 FLOP/s on all cores: the best of torch's library and NumPy's, which suit different chips."""
    tensor, array = torch.rand(_SIDE, _SIDE, device=device), np.ones((_SIDE, _SIDE), np.float32)
    products = [lambda: tensor @ tensor, lambda: array @ array][: 2 if device.type == "cpu" else 1]
    return 2 * _SIDE**3 / min(timed(product)[0] for product in products for _ in range(6))


def flop_a_token(network: Network) -> int:
    """In the matrix products of the word and span encoders, with no span skipped and one piece a word."""
    transformers = [module for module in network.modules() if isinstance(module, TransformerEncoder)]
    layers: list[nn.Module] = [module for module in network.modules() if isinstance(module, nn.LSTM)]
    layers += [layer for one in transformers for layer in one.modules() if isinstance(layer, nn.Linear)]
    weights = sum(weight.numel() for layer in layers for weight in layer.parameters())
    if isinstance(network, NeuralTwoStage):
        spans = network.encoder.spans
        weights += spans.input.numel() + (network.encoder.longest - 1) * spans.recurrent.numel()
    return 2 * weights


def stages(network: Network, documents: Sequence[Document], scratch: Path) -> dict[str, float]:
    """The seconds of each step of prediction, in one process."""
    seconds: Counter[str] = Counter()

    def step(name: str, work: Callable[[], Result]) -> Result:
        spent, result = timed(work)
        seconds.update({name: spent})
        return result

    write(documents, scratch / "notes.jsonl")
    notes = step("reading", lambda: list(read(scratch / "notes.jsonl")))
    layouts = step("text", lambda: [Layout(note, network.settings.text.window) for note in notes])
    cut = Layout.bare_sentences if next(network.encoders()).reads_only_words else Layout.sentences
    sentences = step("text", lambda: [sentence for layout in layouts for sentence in cut(layout)])
    proposed = step("network", lambda: network.propose(sentences))
    found = step("entities", lambda: annotated(layouts, network.choose(sentences, proposed)))
    step("writing", lambda: write(found, scratch / "found.jsonl"))
    return {name: round(spent, 4) for name, spent in seconds.items()}


def latency(recognizer: Recognizer) -> float:
    return median(timed(lambda: recognizer.predict(SENTENCE))[0] for _ in range(21))


def training_rate(network: Network, sentences: Sequence[Sentence]) -> float:
    """Sentences a second, in one more epoch for a copy of the model."""
    settings = network.settings
    assert isinstance(settings.optimizer, AdamSettings)
    learner = Adam(deepcopy(network).train(), sentences, settings.optimizer, settings.schedule.epochs)
    return len(sentences) / timed(lambda: learner.epoch("Training", random.Random(1)))[0]
