"""Wang & Lu's neural model: the encoders, the extractor and the merger, joined as in their section 3."""

from functools import partial

from torch import Tensor

from disco_ner.encoders.base import Tables
from disco_ner.encoders.scorer import encoder_type
from disco_ner.models.base import Batch
from disco_ner.models.two_stage import composition
from disco_ner.models.two_stage.extractor import Extractor, TextEncoder
from disco_ner.models.two_stage.merger import Candidates
from disco_ner.models.two_stage.model import Stages, TwoStage
from disco_ner.settings.models import NeuralTwoStageSettings
from disco_ner.settings.whole import Settings
from disco_ner.structures.candidates import covered


class NeuralTwoStage(TwoStage):
    def __init__(self, settings: Settings[NeuralTwoStageSettings], tables: Tables) -> None:
        super().__init__(settings, tables)
        model, make_words = settings.model, partial(encoder_type(settings.encoder), settings.encoder, tables)
        hidden, longest = model.extractor.span_hidden, model.limits.max_segment_length
        # Checkpoints number the weights in this order.
        self.encoder = TextEncoder(make_words(), hidden, longest)
        self.merger_encoder = (
            None if model.merger.shared_encoder else TextEncoder(make_words(), hidden, longest)
        )
        width = self.encoder.words.width
        self.extractor = Extractor(width, 2 * hidden, self.labels)
        self.merger = composition.merger(model.merger, width, 2 * hidden, self.labels)
        self.screen = composition.screen(model.extractor, width, longest)
        self.side_tasks = composition.side_tasks(settings.encoder, tables)

    def stages(self, batch: Batch) -> Stages:
        words = self.encoder.words(batch.inputs, batch.packing)  # equation 3
        passing, side_loss = self.screen(words, batch, self.extractor, self.settings.decoding.span_bound)
        side_loss = sum((task(words, batch) for task in self.side_tasks.values() if batch.targets), side_loss)
        with_span_scores = self.extractor(words, batch.packing)
        spans = self.encoder.span_states(words, passing)  # equation 4
        hypergraph = with_span_scores(spans.scores(self.extractor.span_scores))  # equation 2
        if self.merger_encoder:
            return Stages(hypergraph, partial(self._merge_apart, self.merger_encoder, batch), side_loss)
        return Stages(hypergraph, partial(self.merger, words, spans), side_loss)  # equations 6 and 7

    def _merge_apart(self, encoder: TextEncoder, batch: Batch, found: Candidates) -> list[Tensor]:
        """Table 2's "w.o. shared encoder". The merger's own span encoder need read only the segments."""
        inputs = (
            batch.inputs if self.training else encoder.words.collate(batch.sentences)
        )  # it may cache its own
        words = encoder.words(
            {name: tensor.to(self.device) for name, tensor in inputs.items()}, batch.packing
        )
        inside = covered(found.segments.start, found.segments.end, len(words))
        return self.merger(words, encoder.span_states(words, inside), found)
