"""The settings of the text that a model reads, and of how it is trained."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from disco_ner.settings.part import Part, ReadIf, Share

_IF_BY_EPOCHS = ReadIf(lambda s: not s.trained_by_crfsuite)  # crfsuite converges in one epoch


class TextSettings(Part):
    window: Annotated[int, Field(ge=8)] = 200
    discontinuous_sentences_only: bool = False
    precedents: Annotated[bool, ReadIf(lambda s: s.decided_by_score)] = True
    dev_share: Annotated[float, Field(gt=0, lt=1)] = 0.1


class Schedule(Part):
    epochs: Annotated[PositiveInt, _IF_BY_EPOCHS] = 25
    patience: Annotated[PositiveInt, _IF_BY_EPOCHS] = 6


class AdamSettings(Part):
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 0.002
    output_rate: PositiveFloat = 1.0
    l2: NonNegativeFloat = 1e-4
    clip: PositiveFloat = 3.0
    warmup: Share = 0.0
    averaging: NonNegativeFloat = 0.0


class LBFGSSettings(Part):
    """The feature models are trained by L-BFGS: crfsuite's for the CRF, and torch's for the others."""

    feature_l2: NonNegativeFloat = 0.5
