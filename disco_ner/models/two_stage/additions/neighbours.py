"""Setting `neighbours`: a second look at each candidate, knowing the verdicts on those around it.

Equation 5 decides each candidate alone. But "hip … pain" is likelier if "knee pain" ends at the same word,
and "hip" alone is then less likely.
"""

import torch
from torch import Tensor, nn

from disco_ner.encoders.lstm import tanh
from disco_ner.encoders.spans import Spans
from disco_ner.models.two_stage.merger import Candidates, Merger

_MESSAGE = 32


class SecondLook(nn.Module):
    """A merger that wraps another, and corrects its verdicts by those on neighbouring candidates."""

    def __init__(self, first_look: Merger) -> None:
        super().__init__()
        self.first_look, self.neighbours = first_look, Neighbours(first_look.scores.in_features)

    def forward(self, words: Tensor, spans: Spans, found: Candidates) -> list[Tensor]:
        """The candidates' logits [C] from the wrapped merger, and then the corrected ones."""
        verdicts = self.first_look.verdicts(words, spans, found)
        said = [(tanh(self.neighbours.message(hidden)), logits) for hidden, logits in verdicts]
        messages, logits = map(torch.cat, zip(*said, strict=True))
        segments, outer = found.segments, torch.cat([table[:, [0, -1]] for table in found.tables])  # [C, 2]
        places = torch.cat([segments.start[outer], segments.end[outer] - 1], 1)
        places += len(words) * segments.label[outer[:, :1]]  # candidates of two labels never meet
        count = len(words) * self.first_look.scores.out_features
        return [logits, self.neighbours(messages, logits, places, count)]


class Neighbours(nn.Module):
    """Corrects a candidate's logit, from the candidates that start or end where its outer segments do.

    Each candidate sends a vector, its message, weighted by its probability at the first look.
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
            sums = spoken.new_zeros(count, _MESSAGE).index_add(0, side[:, 0], spoken)
            sums = sums.index_add(0, side[:, 1], spoken * distinct)
            heard += [tanh(sums.index_select(0, place) - spoken) for place in side.unbind(1)]
        return logits + self.verdict(torch.cat([messages, *heard], 1)).squeeze(1)
