"""The neural second stage."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from disco_ner.config import Settings
from disco_ner.encoders.lstm import RunLSTM, tanh
from disco_ner.encoders.spans import Spans
from disco_ner.structures.candidates import Segments

_LONGEST_GAP = 16  # longer gaps share an embedding
_MESSAGE = 32


class Gaps(nn.Module):
    """What lies between a candidate's segments: each gap's first, last and mean word, and its length."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.words = nn.Linear(inputs, 3 * width)
        self.lengths = nn.Embedding(_LONGEST_GAP, width)
        nn.init.normal_(self.lengths.weight, std=0.1)

    def prepare(self, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        first, last, inner = self.words(words).chunk(3, 1)
        # In float64, so that the batch's other sentences cannot blur a difference of sums.
        return first, last, nn.functional.pad(inner.relu().double().cumsum(0), (0, 0, 1, 0))

    def forward(self, prepared: tuple[Tensor, Tensor, Tensor], start: Tensor, end: Tensor) -> Tensor:
        """[C, width], summed over the gaps [C, G]."""
        first, last, sums = prepared
        take, length = nn.functional.embedding, end - start
        mean = (take(end, sums) - take(start, sums)).float() / length[..., None]
        edges = take(start, first) + take(end - 1, last)
        return (mean + edges + self.lengths(length.clamp(max=_LONGEST_GAP) - 1)).sum(1)


class Neighbours(nn.Module):
    """A second look at each candidate, knowing what the others made of its segments' ends.

    "hip … pain" is likelier if "knee pain" ends at the same word, and "hip" alone is then less so.
    """

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.message = nn.Linear(inputs, _MESSAGE)
        self.verdict = nn.Sequential(
            nn.Linear(5 * _MESSAGE, 2 * _MESSAGE), nn.ReLU(), nn.Linear(2 * _MESSAGE, 1)
        )

    def forward(self, messages: Tensor, logits: Tensor, places: Tensor, count: int) -> Tensor:
        """Corrected logits [C].

        `places` [C, 4] numbers where each candidate's first and last segments start and end.
        """
        spoken = messages * logits.detach().sigmoid()[:, None]
        heard = []
        for side in (places[:, :2], places[:, 2:]):  # starts, then ends
            distinct = (side[:, 0] != side[:, 1])[:, None]
            sums = (
                spoken.new_zeros(count, _MESSAGE)
                .index_add(0, side[:, 0], spoken)
                .index_add(0, side[:, 1], spoken * distinct)
            )
            heard += [tanh(sums.index_select(0, place) - spoken) for place in side.unbind(1)]
        return logits + self.verdict(torch.cat([messages, *heard], 1)).squeeze(1)


class EntityMerger(nn.Module):
    """A biLSTM over a candidate's span states, as in the paper, with whatever else the settings add."""

    def __init__(self, settings: Settings, words: int, labels: int) -> None:
        super().__init__()
        width = 2 * settings.entity_hidden
        self.lstm = RunLSTM(2 * settings.span_hidden, settings.entity_hidden)
        self.scores = nn.Linear(width, labels)
        self.gaps = Gaps(words, width) if settings.gap_features else None
        self.mix = nn.Linear(width, width) if settings.gap_features else None
        self.neighbours = Neighbours(width) if settings.neighbours else None

    def forward(
        self, words: Tensor, spans: Spans, segments: Segments, tables: Sequence[Tensor]
    ) -> list[Tensor]:
        start, end = segments.start, segments.end
        projected = self.lstm.project(spans.of_segments(segments))
        prepared = self.gaps.prepare(words) if self.gaps else None
        logits, messages = [], []
        for table in tables:
            state = self.lstm.series(projected, table)  # [C, 2H]
            if self.gaps and self.mix:
                state = self.mix(state) + self.gaps(prepared, end[table[:, :-1]], start[table[:, 1:]])
            state = state.relu()
            logits.append(self.scores(state).gather(1, segments.label[table[:, :1]]).squeeze(1))
            if self.neighbours:
                messages.append(tanh(self.neighbours.message(state)))
        first_look = torch.cat(logits)
        if not self.neighbours:
            return [first_look]
        outer = torch.cat([torch.stack([table[:, 0], table[:, -1]], 1) for table in tables])  # [C, 2]
        places = torch.cat([start[outer], end[outer] - 1], 1) + len(words) * segments.label[outer[:, :1]]
        count = len(words) * self.scores.out_features
        return [first_look, self.neighbours(torch.cat(messages), first_look, places, count)]
