"""Setting `gap_features`: the merger also sees what lies between a candidate's segments.

Equation 6 reads only the segments, but "hip and knee pain" and "hip is fine but has pain" differ in the gap.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from disco_ner.encoders.spans import Spans
from disco_ner.models.two_stage.merger import Candidates, Merger
from disco_ner.structures.candidates import covered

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
        segments, layer = found.segments, self.gaps["words"]
        gaps = [(segments.end[t[:, :-1]], segments.start[t[:, 1:]]) for t in found.tables]  # [C, gaps] each
        starts, ends = (torch.cat([gap.flatten() for gap in side]) for side in zip(*gaps, strict=True))
        # Most words are in no gap, so each third of the layer reads only those that it needs.
        needed = [
            covered(*part, len(words)) for part in ((starts, starts + 1), (ends - 1, ends), (starts, ends))
        ]
        weights, biases = (layer.get_parameter(name).chunk(3) for name in ("weight", "bias"))
        first, last, inner = (
            nn.functional.linear(words.index_select(0, mask.nonzero().squeeze(1)), weight, bias)
            for mask, weight, bias in zip(needed, weights, biases, strict=True)
        )
        firsts, lasts, inside = (nn.functional.pad(mask.cumsum(0), (1, 0)) for mask in needed)
        # In float64, so that the batch's other sentences cannot blur a difference of sums.
        sums = nn.functional.pad(inner.relu().double().cumsum(0), (0, 0, 1, 0))
        for (start, end), state in zip(gaps, map(self.mix, states), strict=True):
            mean = (take(inside[end], sums) - take(inside[start], sums)).float() / (length := end - start)[
                ..., None
            ]
            edges = take(firsts[start], first) + take(lasts[end - 1], last)
            yield state + (mean + edges + self.gaps["lengths"](length.clamp(max=_LONGEST_GAP) - 1)).sum(1)
