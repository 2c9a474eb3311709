"""The settings of the models that stand on an encoder, and of how they decode."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from disco_ner.settings.part import AddsLayer, Part, ReadIf, Shaping, Share

Probability = Annotated[float, Field(ge=0, le=1)]
SchemeName = Literal["seven", "biohd", "biohd1234", "multilabel", "bio-ignore", "bio-fragments", "fuzzybio"]


class Limits(Part):
    """The largest entity that a two-stage model can express."""

    max_segment_length: PositiveInt = 6
    max_segments: PositiveInt = 3
    coverage: Probability = 0.0


class RuleSettings(Part):
    """Which segments and candidates pass between the two stages. The defaults are the paper's rules."""

    segment_threshold: Share = 0.0
    predicted_segments: bool = False
    shared_parts: bool = False
    discontinuous_weight: PositiveFloat = 1.0


class ExtractorSettings(Part):
    span_hidden: Shaping[PositiveInt] = 128
    screen: AddsLayer[Share] = 0.0


class MergerSettings(Part):
    entity_hidden: Shaping[PositiveInt] = 64
    shared_encoder: Shaping[bool] = True
    gap_features: Shaping[bool] = False
    neighbours: Shaping[bool] = False


class TwoStageSettings(Part):
    """The settings of every two-stage model. The one over hand-made features has no others."""

    kind: ClassVar = "two-stage"

    limits: Limits = Limits()
    rules: RuleSettings = RuleSettings()


class NeuralTwoStageSettings(TwoStageSettings):
    extractor: ExtractorSettings = ExtractorSettings()
    merger: MergerSettings = MergerSettings()


class CRFSettings(Part):
    kind: ClassVar = "crf"

    scheme: Shaping[SchemeName] = "seven"


class GraphSettings(Part):
    kind: ClassVar = "graph"

    max_segments: Shaping[PositiveInt] = 3
    graph: Shaping[Literal["shared", "split"]] = "shared"


ModelSettings = TwoStageSettings | CRFSettings | GraphSettings


class DecodingSettings(Part):
    """How a model's scores become entities. These, and no others, may be changed after training."""

    threshold: Annotated[Probability | None, ReadIf(lambda s: s.model.kind != "graph")] = None
    discontinuous_threshold: Annotated[Probability | None, ReadIf(lambda s: s.model.kind != "graph")] = None
    rescue: Annotated[Probability | None, ReadIf(lambda s: s.model.kind == "two-stage")] = None
    heuristic: Annotated[Literal["enough", "all"], ReadIf(lambda s: s.ambiguous)] = "enough"
    max_candidates: PositiveInt = 4096
    int8: Annotated[bool, ReadIf(lambda s: s.encoder.kind == "transformer")] = False
    span_bound: Annotated[float | None, ReadIf(lambda s: s.screened_by_bound)] = None

    def thresholds(self, usual: float) -> tuple[float, float]:
        """Those of contiguous and of discontinuous entities, with `usual` for a model that has none."""
        whole = usual if self.threshold is None else self.threshold
        return whole, whole if self.discontinuous_threshold is None else self.discontinuous_threshold
