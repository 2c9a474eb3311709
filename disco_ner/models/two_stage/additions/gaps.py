"""Setting `gap_features`: the merger also sees what lies between a candidate's segments.

Equation 6 reads only the segments, but "hip and knee pain" and "hip is fine but has pain" differ in the gap.
"""

from collections.abc import Iterator, Sequence

from torch import Tensor, nn

from disco_ner.encoders.spans import Spans
from disco_ner.models.two_stage.merger import Candidates, Merger

_LONGEST_GAP = 16  # longer gaps share an embedding


class GapMerger(Merger):
    """Adds to a candidate's state the first, last and mean word of each gap, and the gap's length."""

    def __init__(self, word_width: int, span_width: int, hidden: int, labels: Sequence[str]) -> None:
        super().__init__(span_width, hidden, labels)
        self.gaps = nn.ModuleDict(
            {"words": nn.Linear(word_width, 6 * hidden), "lengths": nn.Embedding(_LONGEST_GAP, 2 * hidden)}
        )
        nn.init.normal_(self.gaps.get_parameter("lengths.weight"), std=0.1)
        self.mix = nn.Linear(2 * hidden, 2 * hidden)

    def states(self, words: Tensor, spans: Spans, found: Candidates) -> Iterator[Tensor]:
        states, take = super().states(words, spans, found), nn.functional.embedding
        first, last, inner = self.gaps["words"](words).chunk(3, 1)
        # In float64, so that the batch's other sentences cannot blur a difference of sums.
        sums = nn.functional.pad(inner.relu().double().cumsum(0), (0, 0, 1, 0))
        for table, state in zip(found.tables, map(self.mix, states), strict=True):
            start, end = found.segments.end[table[:, :-1]], found.segments.start[table[:, 1:]]  # [C, gaps]
            mean = (take(end, sums) - take(start, sums)).float() / (length := end - start)[..., None]
            edges = take(start, first) + take(end - 1, last)
            yield state + (mean + edges + self.gaps["lengths"](length.clamp(max=_LONGEST_GAP) - 1)).sum(1)
