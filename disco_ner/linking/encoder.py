"""The name encoder, which gives names of like meaning like vectors. It needs only numpy.

A word's vector is its own row of one table, plus the mean of the rows of its character n-grams, so a rare or
misspelt word has one too. A name's vector is the sum of its words', at length 1. A word that matters little
has learnt a short vector. `experiments/coding/` trains it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from disco_ner.linking.shipped import ENCODER

Floats = NDArray[np.float32]

SPARE_ROWS = 2048
"""The table ends with these, which pieces that have no row of their own share by their hash."""

_SHORTEST_SPELT, _LONGEST_SPELT = 4, 40  # "dvt" is nothing like "svt"
_AT_ONCE = 2048
_BRITISH = re.compile(r"[ao](?=e[a-z]{2})|(?<=[a-z]{3}o)u(?=rs?$)")
_ENDING = re.compile(r"(?<=[a-z]{4})es?$|(?<=[a-z]{2}[^sui\d])s$")


def stem(word: str) -> str:
    """One form for a word's singular and plural, and for its British and American spellings."""
    return _ENDING.sub("", _BRITISH.sub("", word).replace("ies", "y", word.endswith("ies")))


def pieces_of(word: str) -> list[str]:
    """The word's character n-grams, with its two ends marked."""
    marked = f"<{word[:_LONGEST_SPELT]}>"
    sizes = (3, 4, 5) if len(word) >= _SHORTEST_SPELT and word.isalpha() else ()
    return [marked[at : at + size] for size in sizes for at in range(len(marked) - size + 1)]


def rows_of(word: str, rows: Mapping[str, int]) -> tuple[int, list[int]]:
    """The row of a word, or -1, and those of its pieces. A short unknown word is its own one piece."""
    pieces = pieces_of(word) or ([] if word in rows else [word])
    return rows.get(word, -1), [
        rows.get(f"#{piece}") or len(rows) + crc32(piece.encode(errors="replace")) % SPARE_ROWS
        for piece in pieces
    ]


class NameEncoder:
    """`rows` numbers its words, and its pieces after a #. `ranker` holds the weights of `ranking.py`."""

    def __init__(self, stored: bytes) -> None:
        arrays, self.checksum = load(stored), crc32(stored)
        self.rows = {item: row for row, item in enumerate(arrays.pop("items").tobytes().decode().split())}
        self._table, self._scales, self.ranker = arrays.pop("table"), arrays.pop("scales"), arrays
        self.width: int = self._table.shape[1]

    def word_vectors(self, words: Sequence[str]) -> Floats:
        vectors = np.zeros((len(words), self.width), np.float32)
        for vector, word in zip(vectors, words, strict=True):
            own, pieces = rows_of(stem(word), self.rows)
            if pieces:
                vector += self._scales[pieces] @ self._table[pieces] / len(pieces)
            if own >= 0:
                vector += self._scales[own] * self._table[own]
        return vectors

    def name_vectors(self, names: Sequence[str]) -> NDArray[np.float16]:
        """For clean names that have at least one word each."""
        numbers = {word: at for at, word in enumerate({word for name in names for word in name.split()})}
        words, vectors = self.word_vectors(list(numbers)), np.empty((len(names), self.width), np.float16)
        for at in range(0, len(names), _AT_ONCE):
            bags = [[numbers[word] for word in name.split()] for name in names[at : at + _AT_ONCE]]
            starts = np.cumsum([0, *map(len, bags[:-1])])
            vectors[at : at + _AT_ONCE] = unit(np.add.reduceat(words[list(chain(*bags))], starts))
        return vectors


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@cache
def encoder() -> NameEncoder:
    return NameEncoder(ENCODER.read_bytes())
