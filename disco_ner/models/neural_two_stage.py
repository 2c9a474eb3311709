"""Wang & Lu's model: both stages scored from word and span biLSTMs."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from disco_ner.config import Settings
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.base import Inputs, Tables
from disco_ner.encoders.lstm import RunLSTM
from disco_ner.encoders.words import WordEncoder
from disco_ner.models.base import Batch
from disco_ner.models.two_stage import Merger, TwoStage
from disco_ner.structures.candidates import Segments
from disco_ner.structures.hypergraph import SegmentalHypergraph


class TextEncoder(nn.Module):
    def __init__(self, settings: Settings, tables: Tables) -> None:
        super().__init__()
        self.words = WordEncoder(settings, tables)
        self.spans = RunLSTM(self.words.width, settings.span_hidden)
        self._widths = settings.max_segment_length

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Word states [N, D] and span states [N, c, 2H]."""
        words = self.words(batch.inputs, batch.packing)
        return words, self.spans.spans(words, self._widths)


class NeuralTwoStage(TwoStage):
    def __init__(self, settings: Settings, tables: Tables) -> None:
        super().__init__(settings, tables)
        labels = len(self.labels)
        self.encoder = TextEncoder(settings, tables)
        self.merger_encoder = None if settings.shared_encoder else TextEncoder(settings, tables)
        self.word_scores = nn.Linear(self.encoder.words.width, 4 * labels)
        self.span_scores = nn.Linear(2 * settings.span_hidden, labels)
        self.entities = RunLSTM(2 * settings.span_hidden, settings.entity_hidden)
        self.entity_scores = nn.Linear(2 * settings.entity_hidden, labels)
        with torch.no_grad():  # segments are rare, so start from "none here" and not from thousands
            self.word_scores.bias[:labels] = 4.0
            self.span_scores.bias.fill_(-2.0)

    def inputs(self, sentences: Sequence[Sentence]) -> Inputs:
        return self.encoder.words.collate(sentences)

    def stages(self, batch: Batch) -> tuple[SegmentalHypergraph, Merger]:
        words, spans = self.encoder(batch)
        tx, ti, leaving, entering = self.word_scores(words).chunk(4, -1)  # [N, K] each
        ii = leaving + entering.roll(-1, 0)  # a linear map of word states j and j + 1
        hypergraph = SegmentalHypergraph(tx, ti, ii, self.span_scores(spans), batch.packing.room)
        if self.merger_encoder:
            _, spans = self.merger_encoder(batch)

        def merger(segments: Segments) -> Callable[[Tensor], Tensor]:
            rows = segments.start * spans.shape[1] + segments.end - segments.start - 1
            projected = self.entities.project(spans.flatten(0, 1).index_select(0, rows))

            def logits(table: Tensor) -> Tensor:
                by_label = self.entity_scores(self.entities.series(projected, table).relu())  # [C, K]
                return by_label.gather(1, segments.label[table[:, :1]]).squeeze(1)

            return logits

        return hypergraph, merger
