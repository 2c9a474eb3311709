"""Wang & Lu's model: both stages scored from word and span biLSTMs."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from disco_ner.config import Settings
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.base import Inputs, Keyed, RowKeys, Tables, linear_keys
from disco_ner.encoders.lstm import RunLSTM
from disco_ner.encoders.scorer import word_encoder
from disco_ner.encoders.spans import Spans
from disco_ner.models.base import Batch
from disco_ner.models.mergers import EntityMerger
from disco_ner.models.side_tasks import LanguageModel, Screen
from disco_ner.models.two_stage import Stages, TwoStage
from disco_ner.structures.candidates import Segments, covered
from disco_ner.structures.hypergraph import SegmentalHypergraph


class TextEncoder(nn.Module):
    def __init__(self, settings: Settings, tables: Tables) -> None:
        super().__init__()
        self.words = word_encoder(settings, tables)
        self.spans = RunLSTM(self.words.width, settings.span_hidden)


class NeuralTwoStage(TwoStage, Keyed):
    def __init__(self, settings: Settings, tables: Tables) -> None:
        super().__init__(settings, tables)
        labels = len(self.labels)
        self.encoder = TextEncoder(settings, tables)
        self.merger_encoder = None if settings.shared_encoder else TextEncoder(settings, tables)
        self.word_scores = nn.Linear(self.encoder.words.width, 4 * labels)
        self.span_scores = nn.Linear(2 * settings.span_hidden, labels)
        self.merger = EntityMerger(settings, self.encoder.words.width, labels)
        self.screen = Screen(self.encoder.words.width, settings.screen) if settings.screen else None
        self.language_model = (
            LanguageModel(settings.word_hidden, tables["common_words"]) if settings.language_model else None
        )
        with torch.no_grad():  # segments are rare, so start from "none here" and not from thousands
            self.word_scores.bias[:labels] = 4.0
            self.span_scores.bias.fill_(-2.0)

    def inputs(self, sentences: Sequence[Sentence]) -> Inputs:
        return self.encoder.words.collate(sentences)

    def targets(self, sentences: Sequence[Sentence]) -> Inputs:
        words = {"words": self.language_model.targets(sentences)} if self.language_model else {}
        return {**super().targets(sentences), **words}

    def stages(self, batch: Batch) -> Stages:
        words, widths = self.encoder.words(batch.inputs, batch.packing), self.settings.max_segment_length
        passing, side_loss = self.screen(words, batch.targets.get("segments")) if self.screen else (None, 0.0)
        if self.language_model and batch.targets:
            guessing = self.language_model(words, batch.targets["words"], batch.packing)
            side_loss = side_loss + self.settings.language_model * guessing

        tx, ti, leaving, entering = self.word_scores(words).chunk(4, -1)  # [N, K] each
        ii = leaving + entering.roll(-1, 0)  # a linear map of word states j and j + 1
        with_spans = partial(SegmentalHypergraph, tx, ti, ii, room=batch.packing.room)
        if self.settings.span_bound is not None and not batch.targets:
            bounds = tx.new_full((len(tx), widths, len(self.labels)), self.settings.span_bound)
            viable = Segments.of(with_spans(bounds).viable().any(2, keepdim=True))
            passing = covered(viable.start, viable.end, len(words))
        spans = Spans.of(self.encoder.spans, words, widths, passing)
        hypergraph = with_spans(spans.scores(self.span_scores))
        if self.merger_encoder:
            return Stages(hypergraph, partial(self._merge_apart, self.merger_encoder, batch), side_loss)
        return Stages(hypergraph, partial(self.merger, words, spans), side_loss)

    def _merge_apart(
        self, encoder: TextEncoder, batch: Batch, segments: Segments, tables: Sequence[Tensor]
    ) -> list[Tensor]:
        """With an encoder of the merger's own, whose span LSTM need read only the segments."""
        words = encoder.words(batch.inputs, batch.packing)
        inside = covered(segments.start, segments.end, len(words))
        spans = Spans.of(encoder.spans, words, self.settings.max_segment_length, inside)
        return self.merger(words, spans, segments, tables)

    def own_row_keys(self) -> Mapping[str, RowKeys]:
        by_label = [(label, "") for label in self.labels]
        by_edge = [(label, edge) for edge in ("tx", "ti", "leaving", "entering") for label in self.labels]
        return (
            linear_keys("word_scores", by_edge)
            | linear_keys("span_scores", by_label)
            | linear_keys("merger.scores", by_label)
        )
