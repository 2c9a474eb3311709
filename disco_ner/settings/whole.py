"""A model's settings, composed from those of its parts."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from disco_ner.settings import models, training
from disco_ner.settings.encoders import EncoderSettings, FeatureSettings

Model = TypeVar("Model", bound=models.ModelSettings, covariant=True)


@dataclass(frozen=True)
class Settings(Generic[Model]):
    """All the settings of one model. Whatever builds the model takes this, and hands each part its own."""

    encoder: EncoderSettings
    model: Model
    optimizer: training.AdamSettings | training.LBFGSSettings
    schedule: training.Schedule = training.Schedule()
    text: training.TextSettings = training.TextSettings()
    decoding: models.DecodingSettings = models.DecodingSettings()

    @property
    def contiguous_only(self) -> bool:
        """Whether the model can never find a discontinuous entity."""
        if isinstance(model := self.model, models.CRFSettings):
            return model.scheme.startswith(("bio-", "fuzzy"))
        return (model.limits if isinstance(model, models.TwoStageSettings) else model).max_segments == 1

    @property
    def ambiguous(self) -> bool:
        """Whether the model's output can stand for several sets of entities, so that a heuristic decides."""
        return self.model.kind == "graph" or self.model == models.CRFSettings(scheme="seven")

    @property
    def decided_by_score(self) -> bool:
        """Whether the model's rules propose unlikely mentions too, so that it needs a threshold."""
        return isinstance(self.model, models.TwoStageSettings) and self.model.rules.segment_threshold > 0

    @property
    def screened_by_bound(self) -> bool:
        """Whether `span_bound` applies: there is no trained screen, and the best segment set is taken."""
        if not isinstance(self.model, models.NeuralTwoStageSettings):
            return False
        return not (self.model.extractor.screen or self.model.rules.segment_threshold)

    @property
    def trained_by_crfsuite(self) -> bool:
        return isinstance(self.encoder, FeatureSettings) and self.model.kind == "crf"


AnySettings = Settings[models.ModelSettings]
