"""A word's character n-grams and shape, which give misspelt and unseen words a meaning."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from torch import Tensor, nn

from disco_ner.encoders.base import Inputs, numbered

_SIZES = (3, 4, 5)
_LONGEST_WORD = 40  # the n-grams of a longer one are taken from its start
_MOST_PIECES = 30_000
_DIGIT = re.compile(r"\d")


def _shape(word: str) -> str:
    if word[0].isdigit():
        return "shape number"
    if word.isupper() or word[0].isupper():
        return "shape upper" if word.isupper() else "shape title"
    return "shape lower" if word.islower() else "shape other"


def _grams(word: str) -> list[str]:
    marked = f"<{_DIGIT.sub('0', word[:_LONGEST_WORD].lower())}>"
    return [marked[at : at + size] for size in _SIZES for at in range(len(marked) - size + 1)]


def pieces_of(word: str) -> list[str]:
    return [_shape(word), *_grams(word)]


def common_pieces(words: Iterable[str]) -> list[str]:
    """The shapes, and the n-grams that several of these words share."""
    distinct = set(words)
    counts = Counter(
        gram for word in sorted({w.lower() for w in distinct}) for gram in dict.fromkeys(_grams(word))
    )
    return sorted({*map(_shape, distinct), *(gram for gram, n in counts.most_common(_MOST_PIECES) if n > 1)})


class Subwords(nn.Module):
    def __init__(self, pieces: Sequence[str], width: int) -> None:
        super().__init__()
        self.rows = numbered(pieces)
        self.weight = nn.Parameter(torch.randn(len(pieces) + 1, width) * width**-0.5)

    def collate(self, words: Sequence[str]) -> Inputs:
        row = self.rows.get
        bags = [[row(_shape(word), 0), *filter(None, map(row, _grams(word)))] for word in words]
        return {
            "pieces": torch.from_numpy(np.fromiter(chain.from_iterable(bags), np.int64)),
            "bag_starts": torch.tensor([0, *accumulate(map(len, bags[:-1]))]),
            "bag_sizes": torch.tensor([[len(bag)] for bag in bags]),
        }

    def forward(self, inputs: Inputs) -> Tensor:
        """For each of W words, the scaled sum of its pieces' vectors: [W, width]."""
        sums = nn.functional.embedding_bag(inputs["pieces"], self.weight, inputs["bag_starts"], mode="sum")
        return sums * inputs["bag_sizes"].rsqrt()
