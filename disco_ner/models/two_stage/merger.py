"""Segment merging: section 3.2 of Wang & Lu.

The second stage lists the valid combinations E of the segments s, which are called candidates, and decides
for each candidate t alone whether it is one of the entities y.

    p(y | s, x) = Π over t in E of: p(t ∈ y) if t is an entity, else 1 - p(t ∈ y)  (5)
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from disco_ner.encoders.base import Keyed, RowKeys, linear_keys
from disco_ner.encoders.lstm import RunLSTM
from disco_ner.encoders.spans import Spans
from disco_ner.structures.candidates import Segments, candidates
from disco_ner.structures.packing import Packing

_CANDIDATES_AT_ONCE = 8192


@dataclass(frozen=True)
class Candidates:
    """The paper's set E: the combinations of segments that the merger decides on.

    `by_size` has a table [C, size] for each size from 1, whose rows are indices into `segments`.

    `support` is the first stage's evidence, as tables [N, c, K] of probabilities. The first table has each
    segment's own probability, and an addition may append more.

    `pruned` says that a sentence had too many segments for all its combinations to be listed.
    """

    segments: Segments
    by_size: Sequence[Tensor]
    support: Sequence[Tensor]
    pruned: bool

    @cached_property
    def tables(self) -> list[Tensor]:
        """The candidates in tables that are neither empty nor too big to score at once."""
        return [part for table in self.by_size if len(table) for part in table.split(_CANDIDATES_AT_ONCE)]


def combinations(most: int, budget: int, chosen: Tensor, marginals: Tensor, packing: Packing) -> Candidates:
    """List the candidates: every sequence of up to `most` chosen segments of one label, with gaps between."""
    segments = Segments.of(chosen)
    tables, pruned = candidates(segments, packing, most, budget)
    return Candidates(segments, tables, [marginals], pruned)


class Merger(nn.Module, Keyed):
    """The classifier of candidates. It reuses the span states of equation 4."""

    def __init__(self, span_width: int, hidden: int, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = labels
        self.lstm = RunLSTM(span_width, hidden)
        self.scores = nn.Linear(2 * hidden, len(labels))

    def states(self, words: Tensor, spans: Spans, found: Candidates) -> Iterator[Tensor]:
        """[C, 2H] for each table. The paper reads only the segments, and not the `words` around them:

        h_t = biLSTM_3(h_i:j, ..., h_m:n)                                      (6)
        """
        return self.lstm.series(spans.of_segments(found.segments), found.tables)

    def verdicts(self, words: Tensor, spans: Spans, found: Candidates) -> Iterator[tuple[Tensor, Tensor]]:
        """For each table, relu(h_t), and the logits [C] of:

        p(t ∈ y) = sigmoid(W · relu(h_t) + b)                                  (7)
        """
        for table, state in zip(found.tables, self.states(words, spans, found), strict=True):
            hidden = state.relu()
            yield hidden, self.scores(hidden).gather(1, found.segments.label[table[:, :1]]).squeeze(1)

    def forward(self, words: Tensor, spans: Spans, found: Candidates) -> list[Tensor]:
        """The logits [C] of all the candidates, in a list of one. A merger that judges twice gives two."""
        return [torch.cat([logits for _, logits in self.verdicts(words, spans, found)])]

    def own_row_keys(self) -> Mapping[str, RowKeys]:
        return linear_keys("scores", [(label, "") for label in self._labels])


def merging_loss(logits: Tensor, right: Tensor, weights: Tensor | None) -> Tensor:
    """-log p(y | s, x) of equation 5, where `right` [C] marks the candidates that are entities."""
    return nn.functional.binary_cross_entropy_with_logits(logits, right.to(logits), weights, reduction="sum")
