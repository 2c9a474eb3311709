"""The starter's word vectors, learnt from open medical text."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from disco_ner import Document
from disco_ner.encoders.vectors import Vectors, save_vectors, train_vectors
from disco_ner.text.layout import Layout
from experiments.notes.sources import SOURCES, Source, Texts

_DIMENSIONS, _EPOCHS, _MIN_COUNT = 100, 5, 6
_COPIES_OF_NOTES = 2  # they are a fifth of the text, and the only part that reads like a note
_WHOLE_SENTENCE = 10_000


def _answers(file: Path) -> Texts:
    answers = ElementTree.parse(file).iter("Answer")
    return ((f"{file.parent.name}/{file.stem}/{at}", answer.text or "") for at, answer in enumerate(answers))


MEDQUAD = Source("MedQuAD", "*.xml", "github.com/abachaa/MedQuAD", _answers)


def learn(downloads: Path, notes: Sequence[Document], file: Path) -> None:
    """Write word2vec vectors of the training notes, MedQuAD's answers and CodiEsp's training cases."""
    texts = [*MEDQUAD.read(downloads).values(), *SOURCES["codiesp"].read(downloads).values()]
    distinct = dict.fromkeys(_sentences([Document("", text) for text in texts]))  # MedQuAD repeats itself
    sentences = [*distinct, *list(_sentences(notes)) * _COPIES_OF_NOTES]
    random.Random(1).shuffle(sentences)
    vectors = train_vectors(sentences, _DIMENSIONS, epochs=_EPOCHS, min_count=_MIN_COUNT, seed=1)
    file.parent.mkdir(parents=True, exist_ok=True)
    save_vectors(Vectors(vectors.words, vectors.table - vectors.table.mean(0)), file)


def _sentences(documents: Sequence[Document]) -> Iterator[tuple[str, ...]]:
    for document in documents:
        for sentence in Layout(document, _WHOLE_SENTENCE).sentences():
            yield tuple(word.lower() for word in sentence.words)
