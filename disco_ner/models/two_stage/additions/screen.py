"""Settings `screen` and `span_bound`: the span encoder skips the words that cannot be in a segment.

Equation 4 takes most of the model's time, and most words are in no segment. So every neural two-stage model
has one screen, which follows one of two rules: `LearntScreen` if it was trained with `screen`, and
otherwise `BoundScreen`. Either gives a mask [N] of the words that pass, or None for all, and its own loss.
"""

from torch import Tensor, nn

from disco_ner.models.base import Batch
from disco_ner.models.two_stage.extractor import Extractor
from disco_ner.structures.candidates import Segments, covered

_WEIGHT = 0.5  # of the screen's loss

Screened = tuple[Tensor | None, Tensor | float]


class LearntScreen(nn.Module):
    """Passes the words whose learnt chance of lying in a segment is above a threshold."""

    def __init__(self, width: int, threshold: float) -> None:
        super().__init__()
        self.scores, self._threshold = nn.Linear(width, 1), threshold
        nn.init.constant_(self.scores.bias, -1.5)

    def forward(self, words: Tensor, batch: Batch, extractor: Extractor, bound: float | None) -> Screened:
        """The words that pass, and the loss. In training, the words of the gold segments always pass."""
        logits = self.scores(words).squeeze(1)
        passing = logits.sigmoid() > self._threshold
        if not batch.targets:
            return passing, 0.0
        start, width = batch.targets["segments"].unbind(1)[:2]
        inside = covered(start, start + width + 1, len(words))
        loss = nn.functional.binary_cross_entropy_with_logits(logits, inside.to(logits), reduction="sum")
        return passing | inside, _WEIGHT * loss


class BoundScreen(nn.Module):
    """In prediction, passes the words of the segments that could win if no span scored above a bound."""

    def __init__(self, longest: int) -> None:
        super().__init__()
        self._longest = longest

    def forward(self, words: Tensor, batch: Batch, extractor: Extractor, bound: float | None) -> Screened:
        if bound is None or batch.targets:
            return None, 0.0
        bounds = words.new_full((len(words), self._longest, extractor.span_scores.out_features), bound)
        viable = Segments.of(extractor(words, batch.packing)(bounds).viable().any(2, keepdim=True))
        return covered(viable.start, viable.end, len(words)), 0.0
