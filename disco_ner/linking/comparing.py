"""How alike mentions and names are, word by word and letter by letter.

Shapes: Q mentions, K candidate names for each, L words and D the encoder's width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from disco_ner.linking.encoder import Floats, encoder, stem, unit
from disco_ner.linking.shorthand import spelt_out

_WORDS_COMPARED = 12  # of a longer text, those that weigh most. Its vector and trigrams have them all
_WORDS_KEPT, _TEXTS_KEPT = 20_000, 50_000
_TRIGRAM_BITS = 2048
_SAME = 0.999


@dataclass(frozen=True, slots=True)
class Spelt:
    """A text with its shorthand spelt out, its words' rows, and the set of its trigrams as bits."""

    text: str
    rows: tuple[int, ...]
    trigrams: int


class Comparer:
    """Keeps the vectors of the words that it has met, so that each is worked out once."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._texts: dict[str, Spelt] = {"": Spelt("", (), 0)}
        self._rows: dict[str, int] = {"": 0}  # row 0 is padding
        self._trigrams = [0]
        self._vectors = np.zeros((1024, encoder().width), np.float32)  # at length 1
        self._weights = np.zeros(1024, np.float32)  # the lengths that they had

    def tidy(self) -> None:
        """Keep memory bounded. What `spelt` gave before this call is void."""
        if len(self._rows) > _WORDS_KEPT or len(self._texts) > _TEXTS_KEPT:
            self._forget()

    def spelt(self, keys: Sequence[str]) -> list[Spelt]:
        new = {key: spelt_out(key) for key in keys if key not in self._texts}
        self._learn(list({word for text in new.values() for word in text.split()} - self._rows.keys()))
        for key, text in new.items():
            rows, trigrams = tuple(map(self._rows.__getitem__, text.split())), 0
            for row in rows:
                trigrams |= self._trigrams[row]
            self._texts[key] = Spelt(text, rows, trigrams)
        return [self._texts[key] for key in keys]

    def _learn(self, words: Sequence[str]) -> None:
        first, vectors = len(self._rows), encoder().word_vectors(words)
        if (end := first + len(words)) > len(self._vectors):
            self._vectors = np.resize(self._vectors, (2 * end, vectors.shape[1]))
            self._weights = np.resize(self._weights, 2 * end)
        self._vectors[first:end], self._weights[first:end] = unit(vectors), np.linalg.norm(vectors, axis=1)
        for word in words:
            self._rows[word], padded = len(self._rows), f" {stem(word)} ".encode(errors="replace")
            bits = {crc32(padded[at : at + 3]) % _TRIGRAM_BITS for at in range(len(padded) - 2)}
            self._trigrams.append(sum(1 << bit for bit in bits))

    def vectors(self, texts: Sequence[Spelt]) -> Floats:
        """[Q, D], for texts that have words."""
        rows, starts = list(chain(*(t.rows for t in texts))), np.cumsum([0, *(len(t.rows) for t in texts)])
        return unit(np.add.reduceat(self._vectors[rows] * self._weights[rows, None], starts[:-1]))

    def nearness(self, words: Sequence[str], others: Sequence[str]) -> float:
        """The best cosine of any of these words with any of the others."""
        self._learn([word for word in {*words, *others} if word not in self._rows])
        ours, theirs = (self._vectors[[self._rows[word] for word in own]] for own in (words, others))
        return float((ours @ theirs.T).max(initial=0))

    def compared(self, mentions: Sequence[Spelt], names: Sequence[Spelt]) -> list[Floats]:
        """Tables [Q, K], for each mention with its K names in turn.

        The first is the cosine of their trigrams. Then come, for the mention and for the name: how well the
        other covers its words, its worst-covered word, the share that they have in common, and its length.
        """
        count = len(names) // len(mentions)
        shared = [
            (mentions[at // count].trigrams & name.trigrams).bit_count() for at, name in enumerate(names)
        ]
        sizes = [np.array([t.trigrams.bit_count() for t in texts], np.float32) for texts in (mentions, names)]
        products = sizes[0][:, None] * sizes[1].reshape(-1, count)
        tables = [np.array(shared, np.float32).reshape(-1, count) / np.sqrt(np.maximum(products, 1))]
        ours, theirs = self._padded(mentions), self._padded(names).reshape(len(mentions), -1)
        cosines = self._vectors[theirs] @ self._vectors[ours].transpose(0, 2, 1)
        cosines = cosines.reshape(len(mentions), count, -1, ours.shape[1]).clip(0)  # [Q, K, L, L]
        sides = (ours[:, None], cosines.max(2)), (theirs.reshape(cosines.shape[:3]), cosines.max(3))
        for rows, covered in sides:  # [Q, K, L]
            weights = self._weights[rows]
            shares = weights / np.maximum(weights.sum(2, keepdims=True), 1e-9)
            length = np.broadcast_to(np.log1p((rows > 0).sum(2, dtype=np.float32)), covered.shape[:2])
            tables += (shares * covered).sum(2), (shares * (1 - covered)).max(2)
            tables += (shares * (covered > _SAME)).sum(2), length
        return tables

    def _padded(self, texts: Sequence[Spelt]) -> NDArray[np.int32]:
        kept = [
            t.rows
            if len(t.rows) <= _WORDS_COMPARED
            else tuple(sorted(t.rows, key=self._weights.__getitem__)[-_WORDS_COMPARED:])
            for t in texts
        ]
        lengths = np.array(list(map(len, kept)))
        rows = np.zeros((len(kept), max(1, lengths.max())), np.int32)
        rows[np.arange(rows.shape[1]) < lengths[:, None]] = list(chain(*kept))
        return rows
