"""The settings of the encoders, and the table that lists them."""

from typing import Annotated, ClassVar

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from disco_ner.settings.part import AddsLayer, Part, ReadIf, Shaping, Share

# Where each kind's settings and code are in the package. They are imported only when asked for, so a new
# encoder can keep both in one file. These three keep their settings here, where `inspect` finds them
# without waiting for torch.
ENCODERS = {
    "lstm": ("settings.encoders:LSTMSettings", "encoders.words:WordEncoder"),
    "transformer": ("settings.encoders:TransformerSettings", "encoders.transformer:TransformerEncoder"),
    "features": ("settings.encoders:FeatureSettings", "encoders.features:FeatureEncoder"),
}


class EncoderSettings(Part):
    """The base of every encoder's settings.

    `kind` is the encoder's name in `ENCODERS`. `privacy` is the model card's warning of what it keeps of
    the training text.
    """

    kind: ClassVar[str]
    privacy: ClassVar = "`vocabulary.json` holds words of the training text, names and numbers among them."


class VectorSettings(EncoderSettings):
    """The settings of an encoder that can start from a file of word vectors."""

    vectors: Shaping[str | None] = None
    max_vectors: Shaping[NonNegativeInt] = 200_000


class LSTMSettings(VectorSettings):
    kind = "lstm"

    embedding_dim: Shaping[PositiveInt] = 200
    word_hidden: Shaping[PositiveInt] = 128
    character_hidden: Shaping[NonNegativeInt] = 0
    dropout: Share = 0.8
    subwords: Shaping[bool] = False
    word_dropout: Share = 0.0
    state_dropout: Share = 0.0
    own_vectors: Shaping[bool] = False
    language_model: Annotated[AddsLayer[NonNegativeFloat], ReadIf(lambda s: s.model.kind == "two-stage")] = (
        0.0
    )


class TransformerSettings(EncoderSettings):
    kind = "transformer"
    privacy = "The weights may remember words of the training text."

    transformer: Shaping[str | None] = None
    frozen_layers: NonNegativeInt | None = None
    dropout: Share = 0.8
    transformer_learning_rate: PositiveFloat = 3e-5


class FeatureSettings(VectorSettings):
    kind = "features"
    privacy = "`vocabulary.json` holds words of the training text, runs of up to three, and its headings."

    tagger: Shaping[str | None] = None
    lexicon: Shaping[str | None] = None
    clusters: Shaping[NonNegativeInt] = 1000
    min_feature_count: Shaping[PositiveInt] = 2
