"""Segment extraction: section 3.1 of Wang & Lu.

The first stage finds the segments s of a sentence x: the labelled runs of words that entities are made of.

    p(s | x) = exp f(x, s) / Σ exp f(x, s')                                        (2)

A set of segments is a path through a hypergraph, and f is the sum of the scores of the path's hyperedges.
This file computes those scores. `structures/hypergraph.py` sums and maximises over the paths.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from disco_ner.encoders.base import Encoder, Keyed, RowKeys, linear_keys
from disco_ner.encoders.lstm import RunLSTM
from disco_ner.encoders.spans import Spans
from disco_ner.structures.hypergraph import SegmentalHypergraph
from disco_ner.structures.packing import Packing


class TextEncoder(nn.Module):
    """The two encoders, which both stages share. `words` gives a state for each word:

    h_i = biLSTM_1(x_0, ..., x_n)_i                                            (3)
    """

    def __init__(self, words: Encoder, span_hidden: int, longest: int) -> None:
        super().__init__()
        self.words, self.spans, self.longest = words, RunLSTM(words.width, span_hidden), longest

    def span_states(self, words: Tensor, only: Tensor | None = None) -> Spans:
        """A state for each span of up to c words, or of those spans whose words are all in the mask `only`:

        h_i:j = biLSTM_2(h_i, ..., h_j)                                        (4)
        """
        return Spans.of(self.spans, words, self.longest, only)


class Extractor(nn.Module, Keyed):
    """The terms of f(x, s). Each hyperedge's score is linear in a word's or a span's state."""

    def __init__(self, word_width: int, span_width: int, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = labels
        self.word_scores = nn.Linear(word_width, 4 * len(labels))
        self.span_scores = nn.Linear(span_width, len(labels))
        with torch.no_grad():  # segments are rare, so start from "none here" and not from thousands
            self.word_scores.bias[: len(labels)] = 4.0
            self.span_scores.bias.fill_(-2.0)

    def forward(self, words: Tensor, packing: Packing) -> Callable[[Tensor], SegmentalHypergraph]:
        """Score the hyperedges that depend on word states, and give a function that finishes the hypergraph.

        That function takes the scores of the spans, [N, c, K]. They come later so that a screen can try the
        hypergraph with a bound in their place, before any span is encoded.
        """
        none_start, some_start, leaving, entering = self.word_scores(words).chunk(4, -1)  # [N, K] each
        go_on = leaving + entering.roll(-1, 0)  # a linear map of word states j and j + 1
        return partial(SegmentalHypergraph, none_start, some_start, go_on, room=packing.room)

    def own_row_keys(self) -> Mapping[str, RowKeys]:
        by_edge = [(label, edge) for edge in ("tx", "ti", "leaving", "entering") for label in self._labels]
        by_label = [(label, "") for label in self._labels]
        return linear_keys("word_scores", by_edge) | linear_keys("span_scores", by_label)


def extraction_loss(hypergraph: SegmentalHypergraph, gold: Tensor) -> Tensor:
    """-log p(s | x) of equation 2, for the gold segments [N, c, K]."""
    return (hypergraph.log_partition() - hypergraph.score(gold)).sum()
