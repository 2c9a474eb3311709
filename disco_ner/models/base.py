"""What all models share: batching, and the steps that the trainer and the model folder rely on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import Any, Self

import torch
from torch import Tensor, nn

from disco_ner.core import Context, DiscoError, Mention, Sentence
from disco_ner.encoders.base import Encoder, Inputs, Keyed, RowKeys, Tables
from disco_ner.io.workers import ahead
from disco_ner.models.calibration import Calibration
from disco_ner.models.choosing import chosen
from disco_ner.settings.whole import AnySettings
from disco_ner.structures.packing import Packing

BATCH_TOKENS = {"cpu": 4096, "cuda": 32_768}  # a CPU gains nothing from more


@dataclass(frozen=True)
class Batch:
    """Sentences as tensors on the model's device. `targets` is empty in prediction."""

    sentences: Sequence[Sentence]
    packing: Packing
    inputs: Inputs
    targets: Inputs


class Network(nn.Module, ABC):
    """The base of every model that finds mentions. Its settings, tables and weights describe it in full.

    Prediction has two steps. `propose` finds mentions and their evidence, and `choose` scores them and
    applies the threshold. So tuning can try thresholds without running the network again.
    """

    def __init__(self, settings: AnySettings, tables: Tables) -> None:
        super().__init__()
        self.settings = settings
        self.tables = tables
        self.labels = tuple(tables["labels"])
        self.calibration: Calibration | None = None

    @classmethod
    def output_tables(cls, settings: Any, sentences: Sequence[Sentence]) -> Tables:
        """The labels that a model of these sentences gives, and any other list of its outputs."""
        return {"labels": sorted({mention.label for sentence in sentences for mention in sentence.mentions})}

    def tuned(self, settings: AnySettings, calibration: Calibration | None = None) -> Self:
        """A model that shares these weights, and decodes with other thresholds and another calibration."""
        twin = copy(self)
        twin.settings, twin.calibration = settings, calibration
        return twin

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def encoders(self) -> Iterator[Encoder]:
        """The word encoders. Most models have one, and in training any second takes the first's inputs."""
        return (module for module in self.modules() if isinstance(module, Encoder))

    @abstractmethod
    def targets(self, sentences: Sequence[Sentence]) -> Inputs:
        """The gold mentions as the tensors that `loss` needs, on the CPU."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """The negative log-likelihood, summed over the batch."""

    @abstractmethod
    def decode(self, batch: Batch) -> list[list[Mention]]:
        """Each sentence's mentions, with their evidence but no score yet."""

    def collate(self, sentences: Sequence[Sentence], *, gold: bool) -> Batch:
        device, inputs = self.device, next(self.encoders()).collate(sentences)
        return Batch(
            sentences,
            Packing.of([len(sentence.words) for sentence in sentences], device),
            {name: tensor.to(device) for name, tensor in inputs.items()},
            {name: tensor.to(device) for name, tensor in self.targets(sentences).items()} if gold else {},
        )

    def row_keys(self) -> dict[str, RowKeys]:
        """What each row stands for, in the weights whose rows depend on the tables."""
        return {
            f"{prefix}.{name}".lstrip("."): keys
            for prefix, module in self.named_modules()
            if isinstance(module, Keyed)
            for name, keys in module.own_row_keys().items()
        }

    def predict(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        return self.choose(sentences, self.propose(sentences))

    def choose(
        self, sentences: Sequence[Sentence], proposed: Sequence[Sequence[Mention]]
    ) -> list[list[Mention]]:
        """Score the mentions, and keep those that reach the threshold."""
        mentions = [mention for found in proposed for mention in found]
        if mentions and mentions[0].evidence:
            calibration = self.calibration or Calibration.neutral(len(mentions[0].evidence))
            mentions = calibration.score(mentions, sentence_of_each(sentences, proposed))
        scored = iter(mentions)
        return [chosen(list(islice(scored, len(found))), self.settings.decoding) for found in proposed]

    @torch.no_grad()
    def propose(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        """Each sentence's mentions with their evidence."""
        for encoder in self.eval().encoders():  # copies that decode in other ways share it
            encoder.int8 = self.settings.decoding.int8
        found: list[list[Mention]] = [[] for _ in sentences]
        groups = list(by_length(sentences, BATCH_TOKENS[self.device.type]))
        batches = (self.collate([sentences[at] for at in group], gold=False) for group in groups)
        for group, batch in zip(
            groups, batches if self.device.type == "cpu" else ahead(batches), strict=True
        ):
            for index, mentions in zip(group, self._decoded(batch), strict=True):
                found[index] = sorted(mentions, key=attrgetter("segments", "label"))
        return found

    def _decoded(self, batch: Batch) -> list[list[Mention]]:
        """Decode a batch, in halves if the GPU has no room for it."""
        with suppress(torch.cuda.OutOfMemoryError):  # leaving the block frees the failed attempt's tensors
            return self.decode(batch)
        if not (half := len(batch.sentences) // 2):
            raise DiscoError(
                "The GPU has no room for even one sentence. Free its memory, or use --device cpu."
            )
        halves = batch.sentences[:half], batch.sentences[half:]
        return [found for part in halves for found in self._decoded(self.collate(part, gold=False))]


def sentence_of_each(sentences: Sequence[Sentence], proposed: Sequence[Sequence[Mention]]) -> list[Sentence]:
    """For each of the proposed mentions in turn, its sentence."""
    return [sentence for sentence, found in zip(sentences, proposed, strict=True) for _ in found]


def by_length(sentences: Sequence[Sentence | Context], tokens: int) -> Iterator[list[int]]:
    """The indices of the sentences that have words, in batches of about so many tokens once padded."""
    batch: list[int] = []
    for length, index in sorted((len(s.words), index) for index, s in enumerate(sentences) if s.words):
        if batch and length * (len(batch) + 1) > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
