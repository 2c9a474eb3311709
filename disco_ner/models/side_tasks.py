"""What the word states learn besides the two stages."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from disco_ner.core.sentence import Sentence
from disco_ner.encoders.base import numbered
from disco_ner.encoders.words import normal_form
from disco_ner.structures.candidates import covered
from disco_ner.structures.packing import Packing

_SCREEN_WEIGHT = 0.5
_BOTTLENECK = 48
_UNSCORED = -100


class Screen(nn.Module):
    """Says which words can be in a segment at all, so that the span LSTM may skip the rest."""

    def __init__(self, width: int, threshold: float) -> None:
        super().__init__()
        self.scores = nn.Linear(width, 1)
        nn.init.constant_(self.scores.bias, -1.5)
        self._threshold = threshold

    def forward(self, words: Tensor, segments: Tensor | None) -> tuple[Tensor, Tensor | float]:
        """Which words pass [N], and the loss. The words of gold segments [G, 3], if given, always pass."""
        logits = self.scores(words).squeeze(1)
        passing = logits.sigmoid() > self._threshold
        if segments is None:
            return passing, 0.0
        start, width, _ = segments.unbind(1)
        inside = covered(start, start + width + 1, len(words))
        loss = binary_cross_entropy_with_logits(logits, inside.to(logits), reduction="sum")
        return passing | inside, _SCREEN_WEIGHT * loss


class LanguageModel(nn.Module):
    """Each direction of the biLSTM guesses the word that it reads next (Rei 2017), so that every word
    teaches.
    """

    def __init__(self, hidden: int, common_words: Sequence[str]) -> None:
        super().__init__()
        self._rows = numbered(common_words)
        self.guessers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(hidden, _BOTTLENECK), nn.Tanh(), nn.Linear(_BOTTLENECK, len(self._rows) + 1)
            )
            for _ in range(2)
        )

    def targets(self, sentences: Sequence[Sentence]) -> Tensor:
        return torch.tensor([self._rows.get(normal_form(word), 0) for s in sentences for word in s.words])

    def forward(self, words: Tensor, rows: Tensor, packing: Packing) -> Tensor:
        following = rows.roll(-1).masked_fill(packing.room == 1, _UNSCORED)
        preceding = rows.roll(1).masked_fill(packing.position == 0, _UNSCORED)
        sides = zip(self.guessers, words.chunk(2, 1), (following, preceding), strict=True)
        losses = [
            cross_entropy(guess(states), wanted, ignore_index=_UNSCORED, reduction="sum")
            for guess, states, wanted in sides
        ]
        return losses[0] + losses[1]
