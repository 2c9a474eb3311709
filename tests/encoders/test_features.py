import numpy as np
import pytest

from disco_ner import DiscoError, Document
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.encoders.clusters import cluster_paths
from disco_ner.encoders.features import Featuriser
from disco_ner.encoders.vectors import Vectors
from disco_ner.models.build import new_network
from disco_ner.settings.choosing import resolve
from disco_ner.text.layout import Layout

TRAINING = [Sentence(("left", "knee", "pain"), (Mention(((1, 3),), "D"),))]


def features(text, **settings):
    network = new_network(resolve("feature-crf", settings), TRAINING)
    sentence = Layout(Document("00001-000002-ECHO_REPORT", text), 200).sentences()[-1]
    return list(Featuriser(network.settings.encoder, network.tables)(sentence))


def test_the_features_of_a_token(files):
    lexicon = files({"terms.tsv": "\ufeffLeft Knee\tAnatomy\r\n\r\nknee\tJoint\r\n"}) / "terms.tsv"
    knee = features("Physical Exam:\nThe left knee is mildly swollen.", lexicon=lexicon)[2]
    expected = (
        "w0 knee,w-1 left,w3 swollen,pos-2 determiner,pos2 adverb,prefix2 kn,suffix3 nee,gram-1 left knee is,"
    )
    expected += "kind ECHO_REPORT,section physical exam,category I Anatomy,category B Joint"
    assert set(expected.split(",")) <= set(knee)


def test_a_bad_lexicon_names_its_line(files):
    with pytest.raises(DiscoError, match=r"terms\.tsv:2"):
        features("x", lexicon=files({"terms.tsv": "a\tB\nc,D\n"}) / "terms.tsv")


def test_a_spacy_pipeline_gives_tags_and_lemmas(tmp_path):
    spacy = pytest.importorskip("spacy")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("attribute_ruler").add([[{"LOWER": "feet"}]], {"TAG": "NNS", "LEMMA": "foot"})
    pipeline.to_disk(tmp_path)
    assert {"pos0 NNS", "lemma foot"} <= set(features("Sore feet", tagger=tmp_path)[1])
    with pytest.raises(DiscoError, match="cannot load"):
        features("x", tagger=tmp_path / "none")


def test_near_words_share_the_start_of_their_paths():
    table = np.repeat(np.eye(2), 10, 0) + np.random.default_rng(0).normal(0, 0.05, (20, 2))
    paths = cluster_paths(Vectors([str(n) for n in range(20)], table.astype("float32")), 6)
    assert {"".join(path[0] for path in paths)} <= {"0" * 10 + "1" * 10, "1" * 10 + "0" * 10}
    assert len(set(paths)) > 2
