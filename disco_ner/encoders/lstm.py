"""Bidirectional LSTMs: over sentences, over every short span, and over chosen sequences of items.

Shapes: N tokens, S items, C sequences, c the longest span, D the input size and H the hidden size.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from disco_ner.structures.packing import Packing


def tanh(values: Tensor) -> Tensor:
    """tanh by way of sigmoid, since on AMD processors torch's own is about five times as slow."""
    return 2 * (2 * values).sigmoid() - 1


class SentenceLSTM(nn.Module):
    """A biLSTM over a batch of sentences.

    It is two one-way LSTMs with the padding always last, where it can affect no token. On a CPU this is
    several times as fast as one `nn.LSTM` over a packed sequence.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.rightwards = nn.LSTM(inputs, hidden, batch_first=True)
        self.leftwards = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, inputs: Tensor, packing: Packing) -> Tensor:
        """[N, D] to [N, 2H]."""
        states = [
            packing.unpad(lstm(packing.pad(inputs, reverse=reverse))[0], reverse=reverse)
            for lstm, reverse in ((self.rightwards, False), (self.leftwards, True))
        ]
        return torch.cat(states, -1)


class RunLSTM(nn.Module):
    """A biLSTM for many short sequences, or runs, that are drawn from the same items.

    An item is in many runs, so its input projection is computed once and shared.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        bound = hidden**-0.5
        self.input = nn.Parameter(torch.empty(2, inputs, 4 * hidden).uniform_(-bound, bound))
        self.recurrent = nn.Parameter(torch.empty(2, hidden, 4 * hidden).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(2, 1, 4 * hidden))

    def project(self, items: Tensor) -> Tensor:
        """Each item's input to the four gates, in each direction: [S, D] to [2, S, 4H]."""
        return torch.baddbmm(self.bias, items.expand(2, -1, -1), self.input)

    def spans(self, items: Tensor, widths: int) -> Tensor:
        """[N, D] to [N, c, 2H]: the state of the span from item i to item i + w.

        One run from each item in each direction gives them all. A span that passes the end of its
        sentence gets a meaningless state, and affects no other.
        """
        count = len(items)
        rightwards, leftwards = self.project(items)
        gates = torch.stack([rightwards, leftwards.flip(0)])  # both runs now move to higher indices
        states = torch.stack(self._run(gates.roll(-w, 1) for w in range(widths)), 2)  # [2, N, c, H]
        width = torch.arange(widths, device=items.device)
        flipped_end = (count - 1 - torch.arange(count, device=items.device)[:, None] - width) % count
        rightwards, leftwards = states
        from_end = leftwards.flatten(0, 1).index_select(0, (flipped_end * widths + width).flatten())
        return torch.cat([rightwards, from_end.view_as(rightwards)], -1)

    def series(self, projected: Tensor, indices: Tensor) -> Tensor:
        """[C, 2H]: the final states after reading each row of [C, size] indices both ways."""
        items = projected.shape[1]
        both = torch.stack([indices, indices.flip(1) + items])  # [2, C, size]
        gates = projected.flatten(0, 1)
        steps = (gates.index_select(0, step.flatten()).unflatten(0, step.shape) for step in both.unbind(2))
        return torch.cat(self._run(steps)[-1].unbind(0), -1)

    def _run(self, steps: Iterable[Tensor]) -> list[Tensor]:
        """The states [2, R, H] after each step of R runs that start from zero."""
        states: list[Tensor] = []
        cell: Tensor | None = None
        for gates in steps:
            if states:
                gates = torch.baddbmm(gates, states[-1], self.recurrent)
            write, forget, read, content = gates.sigmoid().chunk(4, -1)
            update = write * (2 * content - 1)  # a tanh of half the input, from the same sigmoid
            cell = update if cell is None else torch.addcmul(update, forget, cell)
            states.append(read * tanh(cell))
        return states
