"""Bidirectional LSTMs: over sentences, over every short span, and over chosen sequences of items.

Shapes: N tokens, S items, C sequences, c the longest span, D the input size and H the hidden size.
"""

from collections.abc import Iterable, Iterator
from typing import Any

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

    def project(self, inputs: Tensor) -> Tensor:
        """Each of W words' input to the gates, in each direction, for `predict`: [W, D] to [2, W, 4H]."""
        gates = [
            torch.addmm(one.bias_ih_l0 + one.bias_hh_l0, inputs, one.weight_ih_l0.T) for one in self._both()
        ]
        return torch.stack(gates).mul_(self._doubling())

    def predict(self, projected: Tensor, tokens: Tensor, packing: Packing) -> Tensor:
        """As `forward` on the words numbered by `tokens` [N], without gradients, and twice as fast on a CPU.

        It projects no token, pads nothing, and makes each tanh from the sigmoid that the gates need anyway.
        """
        hidden, (order, sizes) = self.rightwards.hidden_size, packing.by_step()
        states = projected.new_empty(len(tokens), 2, hidden)
        for side, (one, places) in enumerate(zip(self._both(), order, strict=True)):
            recurrent = one.weight_hh_l0.T * (2 * self._doubling())
            halves = projected.new_empty(len(tokens), hidden)  # of the states, in order of step
            cell, half = projected.new_zeros(sizes[0], hidden), None  # the cell is kept doubled
            for words, new in zip(tokens[places].split(sizes), halves.split(sizes), strict=True):
                gates, cell = projected[side].index_select(0, words), cell[: len(words)]
                if half is not None:
                    gates.addmm_(half[: len(words)], recurrent)
                write, forget, content, read = gates.sigmoid_().chunk(4, 1)
                cell.mul_(forget).addcmul_(write, content.sub_(0.5), value=4)
                half = torch.sigmoid(cell, out=new).sub_(0.5).mul_(read)
            states[:, side].index_copy_(0, places, halves.mul_(2))
        return states.flatten(1)

    def _both(self) -> tuple[Any, Any]:
        return self.rightwards, self.leftwards

    def _doubling(self) -> Tensor:
        """[4H]: 2 for the one gate that takes a tanh, since tanh x = 2 · sigmoid 2x - 1."""
        return torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(self.rightwards.hidden_size)


def predicts_on_cpu(module: nn.Module, weight: Tensor) -> bool:
    """Whether `SentenceLSTM.predict` may stand in for `forward`. A GPU's own LSTM is faster than either."""
    return weight.is_cpu and not module.training and not torch.is_grad_enabled()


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

    def spans_within(self, items: Tensor, whole: Tensor) -> Tensor:
        """[S, 2H]: the states of only the spans in `whole` [M, c], by width and then by start.

        All the parts of such a span are in `whole` too, so each direction is one step on from one of them.
        """
        count, gates = len(items), self.project(items)
        state, cell = self._step(gates.clone(), None, None)
        rows, states = torch.arange(count, device=items.device), [state]
        for width, mask in enumerate(whole.unbind(1)[1:], 1):
            if not len(start := mask.nonzero().squeeze(1)):
                break
            shorter = torch.stack([rows[start], rows[start + 1] + state.shape[1]])
            added = _rows(gates, torch.stack([start + width, start + count]))
            state, cell = self._step(added, _rows(state, shorter), _rows(cell, shorter))
            rows = mask.cumsum(0) - 1
            states.append(state)
        return torch.cat(torch.cat(states, 1).unbind(0), 1)

    def series(self, items: Tensor, tables: Iterable[Tensor]) -> Iterator[Tensor]:
        """For each table [C, size] of indices, the final states [C, 2H] after reading its rows both ways.

        The first step, and what it adds to the second's gates, are worked out once for each item.
        """
        projected = self.project(items)
        first, first_cell = self._step(projected.clone(), None, None)
        onwards = torch.bmm(first, self.recurrent)
        for table in tables:
            steps = torch.stack([table, table.flip(1) + len(items)]).unbind(2)  # [2, C] each
            if len(steps) == 1:
                state = _rows(first, steps[0])
            else:
                gates = _rows(projected, steps[1]).add_(_rows(onwards, steps[0]))
                state, cell = self._step(gates, None, _rows(first_cell, steps[0]))
            for step in steps[2:]:
                state, cell = self._step(_rows(projected, step), state, cell)
            yield torch.cat(state.unbind(0), -1)

    def _run(self, steps: Iterable[Tensor]) -> list[Tensor]:
        """The states [2, R, H] after each step of R runs that start from zero."""
        states: list[Tensor] = []
        cell: Tensor | None = None
        for gates in steps:
            state, cell = self._step(gates, states[-1] if states else None, cell)
            states.append(state)
        return states

    def _step(self, gates: Tensor, state: Tensor | None, cell: Tensor | None) -> tuple[Tensor, Tensor]:
        """It writes over `gates`, since making new tensors takes longer here than the arithmetic."""
        if state is not None:
            gates = gates.baddbmm_(state, self.recurrent)
        write, forget, read, content = gates.sigmoid_().chunk(4, -1)
        update = torch.addcmul(-write, write, content, value=2)  # a tanh of half the input, from its sigmoid
        cell = update if cell is None else update.addcmul_(forget, cell)
        return torch.addcmul(-read, read, (2 * cell).sigmoid_(), value=2), cell


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    """From [2, S, D], the rows [2, C, D] whose indices [2, C] count through both directions."""
    return nn.functional.embedding(indices, table.flatten(0, 1))
