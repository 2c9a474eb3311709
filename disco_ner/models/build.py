"""Making the model that a set of settings describes."""

import logging
from collections.abc import Sequence
from pathlib import Path

from disco_ner.config import Settings
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.base import Tables
from disco_ner.encoders.vectors import load_vectors
from disco_ner.encoders.words import WordEncoder, word_tables
from disco_ner.models.base import Network
from disco_ner.models.neural_two_stage import NeuralTwoStage

log = logging.getLogger(__name__)


def empty_network(settings: Settings, tables: Tables) -> Network:
    """A model of the right shape to take stored weights."""
    return NeuralTwoStage(settings, tables)


def new_network(settings: Settings, sentences: Sequence[Sentence]) -> Network:
    """An untrained model with the labels and words of its training sentences."""
    vectors = None
    if settings.vectors is None:
        log.info("Starting from random word vectors. Pre-trained ones usually help: --set vectors=FILE.")
    else:
        file = Path(settings.vectors).expanduser()
        vectors = load_vectors(file, settings.max_vectors, {word for s in sentences for word in s.words})
        # The model keeps the vectors themselves, and of their path only the name.
        settings = settings.model_copy(update={"vectors": file.name, "embedding_dim": vectors.table.shape[1]})
    labels = sorted({mention.label for sentence in sentences for mention in sentence.mentions})
    network = empty_network(settings, {"labels": labels, **word_tables(sentences, settings, vectors)})
    for module in network.modules():
        if vectors and isinstance(module, WordEncoder):
            module.start_from(vectors)
    return network
