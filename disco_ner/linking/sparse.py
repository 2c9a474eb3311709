"""The cosine of TF-IDF vectors of character trigrams."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

# Hashing needs no vocabulary, so a large terminology is counted a part at a time. A trigram that no
# name has still lengthens a mention's vector, and so lowers its scores.
_COUNTER = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(3, 3),
    n_features=2**18,
    alternate_sign=False,
    norm=None,
    dtype=np.float32,
)
_NAMES_AT_ONCE = 50_000


class SparseIndex:
    """Scores a mention against every name by the character trigrams that they share.

    `postings` [names, trigrams] is stored by column, so a mention reads only its own trigrams' names.
    """

    def __init__(self, postings: sparse.csc_array) -> None:
        self.postings = postings
        self._idf = _idf(postings.shape[0], np.diff(postings.indptr))

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        parts = (names[at : at + _NAMES_AT_ONCE] for at in range(0, len(names), _NAMES_AT_ONCE))
        counts = sparse.vstack([_COUNTER.transform(part) for part in parts], "csr")
        counts.data *= _idf(len(names), np.bincount(counts.indices, minlength=counts.shape[1]))[
            counts.indices
        ]
        return cls(sparse.csc_array(normalize(counts, copy=False)))

    def scores(self, texts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """For each text, its cosine with every name."""
        vectors = _COUNTER.transform(texts)
        vectors.data *= self._idf[vectors.indices]
        normalize(vectors, copy=False)
        for start, end in pairwise(vectors.indptr):
            yield self.postings[:, vectors.indices[start:end]] @ vectors.data[start:end]


def _idf(names: int, holders: NDArray[np.integer]) -> NDArray[np.float32]:
    return (np.log((1 + names) / (1 + holders)) + 1).astype(np.float32)
