"""Word vectors: loading them, and training them on plain text. The only user of gensim."""

import codecs
import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from disco_ner.core import DiscoError, Sentence, log
from disco_ner.settings.encoders import VectorSettings


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: NDArray[np.float32]


def given_vectors(settings: VectorSettings, sentences: Sequence[Sentence]) -> Vectors | None:
    """Load the word vectors that the setting `vectors` names, if it names any."""
    if not settings.vectors:
        return None
    needed = {word for sentence in sentences for word in sentence.words}
    return load_vectors(Path(settings.vectors).expanduser(), settings.max_vectors, needed)


def load_vectors(path: Path, cap: int, needed: Iterable[str]) -> Vectors:
    """The first `cap` vectors of a word2vec, GloVe or fastText file, and those of the needed words.

    Such files list the commonest words first.
    """
    from gensim.models import KeyedVectors

    if not path.is_file():
        raise DiscoError(f"{path}: there is no such file of word vectors. Correct the setting vectors.")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            first, second = (stream.readline(1 << 16).removeprefix(codecs.BOM_UTF8).split() for _ in range(2))
        header = len(first) == 2 and all(field.isdigit() for field in first)
        binary = header and not _are_numbers(second[1:], int(first[1]))
        loaded = KeyedVectors.load_word2vec_format(
            str(path.resolve()),
            binary=binary,
            no_header=not header,
            encoding="utf-8-sig",
            unicode_errors="replace",
        )
    except (ValueError, EOFError, IndexError, TypeError, gzip.BadGzipFile):
        raise DiscoError(
            f"{path}: these are not whole word vectors in word2vec (binary or text), GloVe or fastText "
            ".vec form. Download or export the file again."
        ) from None
    wanted = {form for word in needed for form in (word, word.lower())}
    rows = [row for row, w in enumerate(loaded.index_to_key) if w is not None and (row < cap or w in wanted)]
    if not rows or not np.isfinite(table := loaded.vectors[rows]).all() or not table.any():
        raise DiscoError(f"{path}: the vectors are empty or not numbers. Download or export the file again.")
    log.info("Keeping %s of the %s vectors in %s.", f"{len(rows):,}", f"{len(loaded):,}", path.name)
    return Vectors([loaded.index_to_key[row] for row in rows], table)


def _are_numbers(fields: Sequence[bytes], count: int) -> bool:
    try:
        return len([float(field) for field in fields]) == count
    except ValueError:
        return False


def train_vectors(
    sentences: Iterable[Sequence[str]],
    dimensions: int,
    *,
    epochs: int,
    min_count: int,
    seed: int,
    workers: int = 1,
) -> Vectors:
    """Skip-gram vectors. `sentences` is read once an epoch. One worker gives a repeatable result."""
    from gensim.models import Word2Vec

    model = Word2Vec(vector_size=dimensions, sg=1, min_count=min_count, seed=seed, workers=workers)
    model.build_vocab(sentences)
    if not len(model.wv):
        raise DiscoError(f"No word occurs {min_count} times. Add text, or lower --min-count.")
    model.train(sentences, total_examples=model.corpus_count, epochs=epochs)
    return Vectors(list(model.wv.index_to_key), model.wv.vectors)


def save_vectors(vectors: Vectors, path: Path) -> None:
    """In word2vec's form: binary if the name ends in .bin, else text."""
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.table.shape[1])
    keyed.add_vectors(vectors.words, vectors.table)
    keyed.save_word2vec_format(str(path), binary=".bin" in path.suffixes[-2:])
