"""The states of a batch's spans: all of them, or only those whose words passed a screen."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from disco_ner.encoders.lstm import RunLSTM
from disco_ner.structures.candidates import Segments
from disco_ner.structures.hypergraph import IMPOSSIBLE


@dataclass(frozen=True)
class Spans:
    """The span states of a batch of N tokens, of which the span LSTM read M. A span has up to c words."""

    states: Tensor  # [M, c, 2H]
    rows: Tensor  # [N] for each token, the row of `states` that holds the spans that start at it
    whole: Tensor | None = None  # [N, c] whether all of a span's words passed

    @classmethod
    def of(cls, lstm: RunLSTM, words: Tensor, widths: int, passing: Tensor | None) -> Self:
        """Encode the spans of up to `widths` words. With a mask `passing`, only those words are read."""
        if passing is None:
            return cls(lstm.spans(words, widths), torch.arange(len(words), device=words.device))
        whole = nn.functional.pad(passing, (0, widths - 1)).unfold(0, widths, 1).cumprod(1).bool()
        read = nn.functional.pad(passing[1:], (1, 0), value=True)  # so that at least one is read
        return cls(
            lstm.spans(words.index_select(0, read.nonzero().squeeze(1)), widths), read.cumsum(0) - 1, whole
        )

    def scores(self, scorer: nn.Module) -> Tensor:
        """Each span's score for each label, [N, c, K]. One that the screen ruled out is impossible."""
        scores = scorer(self.states)
        if self.whole is None:
            return scores
        return scores.index_select(0, self.rows).masked_fill(~self.whole[..., None], IMPOSSIBLE)

    def of_segments(self, segments: Segments) -> Tensor:
        """The state of each of these S segments: [S, 2H]."""
        start, width, _ = segments.cells
        return self.states.flatten(0, 1).index_select(0, self.rows[start] * self.states.shape[1] + width)
