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
    """The states of S spans of up to c words, in a batch of N tokens."""

    states: Tensor  # [S, 2H]
    rows: Tensor  # [N, c] the row of the span of each start and width
    whole: Tensor | None = None  # [N, c] whether all of a span's words passed

    @classmethod
    def of(cls, lstm: RunLSTM, words: Tensor, widths: int, passing: Tensor | None) -> Self:
        """Encode the spans of up to `widths` words. With a mask `passing`, only spans of those words are."""
        if passing is None:
            states = lstm.spans(words, widths).flatten(0, 1)
            return cls(states, torch.arange(len(states), device=words.device).view(-1, widths))
        read = nn.functional.pad(passing[1:], (1, 0), value=True)  # so that at least one is read
        whole, encoded = (
            nn.functional.pad(mask, (0, widths - 1)).unfold(0, widths, 1).cummin(1).values
            for mask in (passing, read)
        )
        at = read.nonzero().squeeze(1)
        states = lstm.spans_within(words.index_select(0, at), encoded[at])
        return cls(states, (encoded.T.flatten().cumsum(0) - 1).view(widths, -1).T, whole)

    def scores(self, scorer: nn.Module) -> Tensor:
        """Each span's score for each label, [N, c, K]. One that the screen ruled out is impossible."""
        scores = scorer(self.states)
        if self.whole is None:
            return scores.unflatten(0, self.rows.shape)
        return nn.functional.embedding(self.rows, scores).masked_fill(~self.whole[..., None], IMPOSSIBLE)

    def of_segments(self, segments: Segments) -> Tensor:
        """The state of each of these segments."""
        start, width, _ = segments.cells
        return self.states.index_select(0, self.rows[start, width])
