"""Making the encoder that the settings choose, alone or under a layer that scores each token."""

from pkgutil import resolve_name

from torch import Tensor, nn

from disco_ner.encoders.base import Encoder, Inputs, Tables
from disco_ner.encoders.features import FeatureEncoder
from disco_ner.settings.encoders import ENCODERS, EncoderSettings, FeatureSettings
from disco_ner.structures.packing import Packing


def encoder_type(settings: EncoderSettings) -> type[Encoder]:
    return resolve_name(f"disco_ner.{ENCODERS[settings.kind][1]}")


class Projected(nn.Module):
    """An encoder under a linear layer."""

    def __init__(self, words: Encoder, width: int) -> None:
        super().__init__()
        self.words = words
        self.output = nn.Linear(words.width, width)

    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        return self.output(self.words(inputs, packing))


def token_scorer(settings: EncoderSettings, tables: Tables, width: int) -> FeatureEncoder | Projected:
    """Gives each token `width` scores."""
    if isinstance(settings, FeatureSettings):
        return FeatureEncoder(settings, tables, width)
    return Projected(encoder_type(settings)(settings, tables), width)
