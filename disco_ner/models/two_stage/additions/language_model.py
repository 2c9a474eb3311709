"""Setting `language_model`: each direction of the word biLSTM also guesses its next word (Rei 2017).

So every word of the training text teaches the encoder, and not only those of its entities.
"""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from disco_ner.encoders.base import numbered
from disco_ner.encoders.words import normal_form
from disco_ner.models.base import Batch

_BOTTLENECK = 48
_UNSCORED = -100


class LanguageModel(nn.Module):
    """The loss of guessing each word's neighbours. All words but the common ones count as one."""

    def __init__(self, hidden: int, common_words: Sequence[str], weight: float) -> None:
        super().__init__()
        self._rows, self._weight, choices = numbered(common_words), weight, len(common_words) + 1
        self.guessers = nn.ModuleList(
            nn.Sequential(nn.Linear(hidden, _BOTTLENECK), nn.Tanh(), nn.Linear(_BOTTLENECK, choices))
            for _ in range(2)
        )

    def forward(self, words: Tensor, batch: Batch) -> Tensor | float:
        written = [self._rows.get(normal_form(word), 0) for s in batch.sentences for word in s.words]
        rows = torch.tensor(written, device=words.device)
        following = rows.roll(-1).masked_fill(batch.packing.room == 1, _UNSCORED)
        preceding = rows.roll(1).masked_fill(batch.packing.position == 0, _UNSCORED)
        loss = partial(nn.functional.cross_entropy, ignore_index=_UNSCORED, reduction="sum")
        sides = zip(self.guessers, words.chunk(2, 1), (following, preceding), strict=True)
        return self._weight * sum(loss(guess(states), wanted) for guess, states, wanted in sides)
