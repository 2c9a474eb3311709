"""Whichever encoder the settings choose, for word states or for a row of scores for each token."""

from collections.abc import Sequence

from torch import Tensor, nn

from disco_ner.config import Settings
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.base import Encoder, Inputs, Tables
from disco_ner.encoders.features import FeatureEncoder
from disco_ner.encoders.transformer import TransformerEncoder
from disco_ner.encoders.words import WordEncoder
from disco_ner.structures.packing import Packing


class Projected(Encoder):
    def __init__(self, words: Encoder, width: int) -> None:
        super().__init__()
        self.width = width
        self.words = words
        self.output = nn.Linear(words.width, width)

    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        return self.words.collate(sentences)

    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        return self.output(self.words(inputs, packing))


def word_encoder(settings: Settings, tables: Tables) -> Encoder:
    if settings.encoder == "transformer":
        encoder = TransformerEncoder(tables, settings.dropout)
        if settings.frozen_layers is not None:
            encoder.freeze(settings.frozen_layers)
        return encoder
    return WordEncoder(settings, tables)


def token_scorer(settings: Settings, tables: Tables, width: int) -> Encoder:
    if settings.encoder == "features":
        return FeatureEncoder(settings, tables, width)
    return Projected(word_encoder(settings, tables), width)
