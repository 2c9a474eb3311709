import shutil

import pytest
import spacy
from spacy.tokens import DocBin

from disco_ner.integrations.spacy import entities
from tests.samples import blocks

TEXT, FOUND = "She has hip and knee pain.", [["hip", "pain"], ["knee pain"]]


def found(doc):
    return [[span.text for span in group] for group in entities(doc)]


@pytest.fixture
def nlp(model, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("disco_ner", config={"model": str(shutil.copytree(model, tmp_path / "model"))})
    return nlp


@pytest.mark.parametrize("processes", [1, 2])
def test_each_entity_is_a_group_of_spans(nlp, processes):
    docs = nlp.pipe([TEXT, "", TEXT], batch_size=2, n_process=processes)
    assert [found(doc) for doc in docs] == [FOUND, [], FOUND]


def test_docs_and_pipelines_can_be_stored(nlp, tmp_path):
    (doc,) = DocBin().from_bytes(DocBin(docs=[nlp(TEXT)]).to_bytes()).get_docs(nlp.vocab)
    assert (found(doc), entities(doc)[0].attrs["text"]) == (FOUND, "hip pain")
    nlp.to_disk(tmp_path / "pipeline")
    stored = nlp.to_bytes()
    shutil.rmtree(tmp_path / "model")
    assert found(spacy.load(tmp_path / "pipeline")(TEXT)) == FOUND
    assert found(spacy.util.load_model_from_config(nlp.config).from_bytes(stored)(TEXT)) == FOUND


@pytest.mark.parametrize("number", [0, 1], ids=["plain", "medspacy"])
def test_the_recipes_print_what_the_page_shows(number, capsys):
    if number:
        pytest.importorskip("medspacy", reason="medspaCy is not installed; .ci/run tries it apart")
    exec(blocks("docs/spacy.md", "python")[number], {})
    assert capsys.readouterr().out == blocks("docs/spacy.md", "text")[number]


def test_a_terminology_gives_concepts_that_can_be_stored(model, files):
    nlp, terms = spacy.blank("en"), files({"terms.tsv": "C1\thip pain\nC2\tknee pain\n"}) / "terms.tsv"
    nlp.add_pipe("disco_ner", config={"model": str(model), "terminology": str(terms)})
    (doc,) = DocBin().from_bytes(DocBin(docs=[nlp(TEXT)]).to_bytes()).get_docs(nlp.vocab)
    assert [group.attrs["concepts"][0]["id"] for group in entities(doc)] == ["C1", "C2"]
