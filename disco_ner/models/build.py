"""Making the model that a set of settings describes."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from disco_ner.config import Settings
from disco_ner.core.errors import DiscoError
from disco_ner.core.sentence import Sentence
from disco_ner.encoders.base import Tables
from disco_ner.encoders.features import feature_tables
from disco_ner.encoders.transformer import TransformerEncoder, load_pretrained
from disco_ner.encoders.vectors import Vectors, load_vectors, train_vectors
from disco_ner.encoders.words import WordEncoder, word_tables
from disco_ner.formats.lexicon import read_lexicon
from disco_ner.models.base import Network
from disco_ner.models.crf import CRF, tag_tables
from disco_ner.models.feature_two_stage import FeatureTwoStage
from disco_ner.models.graph import GraphModel
from disco_ner.models.neural_two_stage import NeuralTwoStage
from disco_ner.models.transfer import inherit

log = logging.getLogger(__name__)

_LENGTH_OF_GIVEN, _LENGTH_OF_OWN = 3, 2  # of an average word vector


def empty_network(settings: Settings, tables: Tables) -> Network:
    """A model of the right shape to take stored weights."""
    if settings.model == "crf":
        return CRF(settings, tables)
    if settings.model == "graph":
        return GraphModel(settings, tables)
    return (
        FeatureTwoStage(settings, tables)
        if settings.encoder == "features"
        else NeuralTwoStage(settings, tables)
    )


def new_network(settings: Settings, sentences: Sequence[Sentence]) -> Network:
    """An untrained model with the labels and words of its training sentences."""
    vectors = None
    if settings.vectors:
        needed = {word for sentence in sentences for word in sentence.words}
        vectors = load_vectors(Path(settings.vectors).expanduser(), settings.max_vectors, needed)
        settings = settings.model_copy(update={"embedding_dim": vectors.table.shape[1]})
    elif settings.own_vectors and settings.encoder == "lstm":
        vectors = _own_vectors(sentences, settings.embedding_dim)
    pretrained = load_pretrained(str(settings.transformer)) if settings.encoder == "transformer" else None
    tables = {
        "labels": sorted({mention.label for sentence in sentences for mention in sentence.mentions}),
        **(tag_tables(sentences, settings) if settings.model == "crf" else {}),
        **(pretrained.tables if pretrained else _encoder_tables(settings, sentences, vectors)),
    }
    # The model keeps what these files hold, and of their paths only the name.
    names = {key: Path(path).name for key in ("vectors", "lexicon") if (path := getattr(settings, key))}
    if settings.transformer and (folder := Path(settings.transformer).expanduser()).is_dir():
        names["transformer"] = folder.resolve().name
    if settings.tagger and (folder := Path(settings.tagger).expanduser()).is_dir():
        names["tagger"] = str(folder.resolve())  # it is loaded again with the model, from anywhere
    network = empty_network(settings.model_copy(update=names), tables)
    for module in network.modules():
        if vectors and isinstance(module, WordEncoder):
            module.start_from(vectors, _LENGTH_OF_GIVEN if settings.vectors else _LENGTH_OF_OWN)
        elif pretrained and isinstance(module, TransformerEncoder):
            module.transformer.load_state_dict(pretrained.weights)
    return network


def grown_network(parent: Network, settings: Settings, sentences: Sequence[Sentence]) -> Network:
    """A trained model's weights, with the labels of these sentences and their words added to its own."""
    labels = sorted({mention.label for sentence in sentences for mention in sentence.mentions})
    if dropped := [label for label in parent.labels if label not in labels]:
        log.warning(
            "The new corpus has no %s, so the new model will not find it. If only the name "
            "differs, use --labels.",
            ", ".join(dropped),
        )
    if settings.model == "crf" and set(tag_tables(sentences, settings)["tags"]) - set(parent.tables["tags"]):
        raise DiscoError(
            "The new corpus needs tags that this CRF was not trained with. Train without --init."
        )
    tables = {**parent.tables, "labels": labels}
    if settings.encoder == "lstm":
        own = word_tables(sentences, settings, None)
        # The old words are all common now: the parent has already learnt what it could of them.
        tables["words"] = sorted({*parent.tables["words"], *parent.tables["rare_words"], *own["words"]})
        tables["rare_words"] = sorted({*own["rare_words"]} - {*tables["words"]})
        tables |= {name: sorted({*parent.tables[name], *own[name]}) for name in ("characters", "pieces")}
    network = empty_network(settings, tables)
    inherit(network, parent)
    return network


def _own_vectors(sentences: Sequence[Sentence], dimensions: int) -> Vectors | None:
    text = [[word.lower() for word in sentence.words] for sentence in sentences]
    counts = Counter(word for words in text for word in words)
    if sum(count > 1 for count in counts.values()) < 2:
        return None
    log.info("Learning word vectors from the training text. More text usually helps: --set vectors=FILE.")
    epochs = max(3, min(20, 4_000_000 // counts.total()))
    vectors = train_vectors(text, dimensions, epochs=epochs, min_count=2, seed=1)
    return Vectors(
        vectors.words, vectors.table - vectors.table.mean(0)
    )  # on little text they all point one way


def _encoder_tables(settings: Settings, sentences: Sequence[Sentence], vectors: Vectors | None) -> Tables:
    if settings.encoder == "lstm":
        if vectors is None:
            log.info("Starting from random word vectors. Pre-trained ones usually help: --set vectors=FILE.")
        return word_tables(sentences, settings, vectors)
    lexicon = read_lexicon(Path(settings.lexicon).expanduser()) if settings.lexicon else []
    if vectors is None and settings.clusters:
        log.info(
            "Clustering words by the training text alone. --set vectors=FILE would use pre-trained vectors."
        )
        text = [[word.lower() for word in sentence.words] for sentence in sentences]
        vectors = train_vectors(text, 50, epochs=10, min_count=1, seed=1)
    tables = feature_tables(sentences, settings, vectors, lexicon)
    if lexicon and not any(name.startswith("category ") for name in tables["features"]):
        log.warning(
            "The lexicon's terms hardly occur in the training text. Each line is a term, then its category."
        )
    return tables
