import json
import math
import subprocess
import sys
from unittest.mock import ANY

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from disco_ner import DiscoError, Document, Entity, Linker, evaluate, read, train_linker, write
from disco_ner.linking.composites import parts_of
from disco_ner.linking.names import descending
from disco_ner.training.biosyn import marginal_loss
from tests.samples import document, with_concepts

TERMS = """id,name,type
1,Hip pain,finding
1,Coxalgia,finding
2,Knee pain,finding
3,Hip,"site, paired"
4,Blood on the tongue,finding
5,Blood in the mouth,finding
6,Cold,disease
7,Chill,finding
7,Cold,finding
"""


@pytest.fixture
def terms(files):
    return files({"terms.csv": TERMS}, "terminology") / "terms.csv"


def ids(concepts):
    return [concept["id"] for concept in concepts]


def coded(*mentions):
    return [
        Document(text, text, [Entity("D", [(0, len(text))], concepts=[{"id": id} for id in ids])])
        for text, *ids in mentions
    ]


def test_scores_ranks_types_and_the_threshold(terms):
    linker = Linker.from_terminology(terms)
    assert linker.link("COXÁLGIA!") == [{"id": "1", "name": "Hip pain", "score": 1.0, "probability": ANY}]
    assert ids(linker.link("pain in hipp")) == ["1"]
    assert linker.link("zebra") == linker.link("?") == linker.link("") == []
    top = linker.with_options(top_k=3, threshold=0).link("hip pain")
    assert [(c["id"], c["rank"]) for c in top] == [("1", 1), ("3", 2), ("2", 3)]
    assert ids(linker.with_options(threshold=1).link("hip pain")) == ["1"]
    assert ids(linker.with_options(types="Site, paired").link("hip pain")) == ["3"]
    assert ids(linker.with_options(types="finding,disease", top_k=2).link("cold")) == ["6", "7"]
    assert ids(linker.with_options(types=["finding"]).with_options(top_k=1).link("cold")) == ["7"]
    with pytest.raises(DiscoError, match="Choose from: 'disease', 'finding'"):
        linker.with_options(types="drug")


def test_a_slip_of_the_keyboard_is_forgiven_but_another_word_is_not(files):
    terms = files({"terms.csv": "id,name\n1,Aspirin\n2,Hypertension\n3,Headache\n"}) / "terms.csv"
    linker = Linker.from_terminology(terms)
    found = [ids(linker.link(word)) for word in ("asprin", "hypertenison", "headdache", "hypotension")]
    assert found == [["1"], ["2"], ["3"], []]


def test_a_corpus_settles_an_ambiguous_name_and_its_words_are_never_shown(terms):
    corpus = [
        Document(
            "a",
            "cold secret",
            [Entity("D", [(0, 4)], concepts=[{"id": "7"}]), Entity("D", [(5, 11)], concepts=[{"id": "9"}])],
        )
    ]
    linker = Linker.from_terminology(terms, corpus)
    assert ids(linker.link("cold")) == ["7"]
    assert linker.link("secret") == [{"id": "9", "score": 1.0, "probability": ANY}]


@given(
    st.lists(st.sampled_from([-0.2, 0, 0.1, 0.35, 0.4, 0.7, 0.9, 1]), min_size=1),
    st.sampled_from([0.01, 0.35, 1]),
)
def test_names_come_best_first(values, least):
    scores = np.array(values, np.float32)
    assert list(descending(scores, least)) == [
        at for at in np.argsort(-scores, kind="stable") if scores[at] >= least
    ]


@pytest.mark.parametrize(
    ("mention", "parts"),
    [
        ("Loss of both the sleep and appetite", ["loss of sleep", "loss of appetite"]),
        ("hip, knee and head and neck pain", ["hip pain", "knee pain", "head and neck pain"]),
        ("hip, knee, and/or the foot pain", ["hip pain", "knee pain", "foot pain"]),
        ("left wrist/elbow pain", ["left wrist pain", "left elbow pain"]),
        ("stiff wrist and elbow", []),
    ],
)
def test_composite_mentions(mention, parts):
    assert parts_of(mention) == parts


def test_a_mention_is_split_only_if_its_parts_fit_better(terms):
    linker = Linker.from_terminology(terms, split=True)
    assert [(c["id"], c["part"]) for c in linker.link("hip and knee pain")] == [("1", 1), ("2", 2)]
    assert ids(linker.link("hip/pain")) == ["1"]


def test_link_uses_a_mentions_own_words_and_saves_an_index_that_needs_no_torch(cli, terms, tmp_path):
    write(document("hip and knee pain", [(0, 3), (13, 17)], [(8, 17)]), tmp_path / "a.jsonl")
    first = cli("link", tmp_path / "a.jsonl", "--terminology", terms, "--save-index", tmp_path / "index")
    assert [ids(entity["concepts"]) for entity in json.loads(first.out)["entities"]] == [["1"], ["2"]]
    program = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules))\n"
    program += "from disco_ner.cli.app import main; main()"
    arguments = ["link", tmp_path / "a.jsonl", "--terminology", tmp_path / "index"]
    again = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert again.stdout == first.out + "False\n"
    (tmp_path / "index/names.json").write_text("{}")
    assert "not a whole disco-ner linker" in cli(*arguments).err


def test_predict_does_both_steps(cli, model, terms):
    result = cli(
        "predict",
        "--model",
        model,
        "--terminology",
        terms,
        "--text",
        "He had blood in his mouth and on his tongue.",
    )
    assert sorted(ids(entity["concepts"]) for entity in json.loads(result.out)["entities"]) == [["4"], ["5"]]
    assert "need a terminology" in cli("predict", "--model", model, "--top-k", 2, "--text", "a").err


def test_the_marginal_loss():
    logits = torch.tensor([[1.0, 2.0, 5.0]] * 2).log()
    right = torch.tensor([[True, True, False], [False] * 3])
    assert marginal_loss(logits, right).tolist() == pytest.approx([-math.log(3 / 8), 0])


def test_biosyn_learns_and_loads_offline(notes, encoder, cli, tmp_path):
    corpus = with_concepts(notes)
    trained = train_linker(
        corpus[:40], corpus[40:80], encoder=encoder, epochs=4, learning_rate=0.003, device="cpu"
    )
    accuracies = trained.history["dev_accuracy"]
    assert max(accuracies) > accuracies[0]
    trained.save_pretrained(tmp_path / "linker")
    options = {"split": False, "threshold": 0}
    linked = list(Linker.from_pretrained(tmp_path / "linker", device="cpu", **options).pipe(corpus[40:80]))
    assert linked == list(trained.with_options(**options).pipe(corpus[40:80]))
    assert evaluate(corpus[40:80], linked).concepts.task_b_strict.value == pytest.approx(
        max(accuracies), abs=1e-3
    )

    write(corpus[:10], tmp_path / "a.jsonl")
    assert (
        cli(
            "train-linker", tmp_path / "a.jsonl", "-o", tmp_path / "own", "--encoder", encoder, "--epochs", 1
        ).code
        == 0
    )
    cli("link", tmp_path / "a.jsonl", "--terminology", tmp_path / "own", "-o", tmp_path / "b.jsonl")
    assert (
        evaluate(corpus[:10], read(tmp_path / "b.jsonl")).concepts.end_to_end.f1 == 1
    )  # the held-out names too


@pytest.mark.parametrize("codes", [("1", "1"), ("1", "2")], ids=["listed twice", "folded together"])
def test_concepts_that_come_to_one_make_a_name_and_an_example(codes, terms, files, encoder):
    corpus = coded(("sore joints", *codes), ("shivers", "7"), ("sore and shivery", "1", "7"))
    mapping = files({"m.csv": "2,1"}) / "m.csv"
    trained = train_linker(corpus, corpus, terminology=terms, mapping=mapping, encoder=encoder, epochs=1)
    assert trained.history["mentions"] == 2
    untrained = Linker.from_terminology(terms, corpus, mapping=mapping, threshold=1)
    assert (ids(untrained.link("sore joints")), untrained.link("sore and shivery")) == (["1"], [])


def test_a_folded_concept_does_not_lend_its_title(terms, files):
    linker = Linker.from_terminology(terms, mapping=files({"m.csv": "1,M25\n2,M25\n7,6"}) / "m.csv")
    assert [linker.link(text) for text in ("knee pain", "chill")] == [
        [{"id": "M25", "score": 1, "probability": ANY}],
        [{"id": "6", "name": "Cold", "score": 1, "probability": ANY}],
    ]


def test_a_sign_is_not_punctuation(files):
    linker = Linker.from_terminology(files({"a.tsv": "1\tRh+\n2\tRh-\n"}) / "a.tsv")
    assert [ids(linker.link(text)) for text in ("Rh-", "rh negative", "RH+")] == [["2"], ["2"], ["1"]]


def test_a_corpus_is_judged_after_folding(files, logged):
    corpus = coded(("sore joints", "1", "2"))
    linker = Linker.from_terminology(corpus, mapping=files({"m.csv": "2,1"}) / "m.csv")
    assert ids(linker.link("sore joints")) == ["1"]
    assert "Not taken as names" not in logged.text
    with pytest.raises(DiscoError, match="exactly one concept"):
        Linker.from_terminology(corpus)
    assert "Not taken as names: 1 mention with several concepts" in logged.text


@pytest.mark.parametrize("seed", range(4))
def test_no_seed_holds_out_what_cannot_serve(seed, files, encoder, logged):
    corpus = coded(("sore", "1"), ("shivers", "7"), *((f"both {n}", "1", "9") for n in range(6)))
    mapping = files({"m.csv": "7,6"}) / "m.csv"
    trained = train_linker(corpus, mapping=mapping, encoder=encoder, epochs=1, seed=seed)
    assert [ids(trained.link(text)) for text in ("sore", "shivers")] == [["1"], ["6"]]
    assert trained.history["dev_accuracy"] == [0, 0]  # the held-out words were no name while it trained
    assert "picked on 1 held-out document" in logged.text
    assert "Keeping epoch 1" in logged.text


@pytest.mark.parametrize(
    ("mentions", "message"),
    [
        ([("sore",)], "No training entity has a concept"),
        ([("sore", "1", "2")], "No training entity has exactly one"),
        ([("sore", "1"), ("both", "1", "2")], "two different documents"),
    ],
)
def test_too_little_to_train_a_linker_on(mentions, message, terms):
    with pytest.raises(DiscoError, match=message):
        train_linker(coded(*mentions), terminology=terms)


def test_a_dev_corpus_with_other_ids_is_pointed_out(encoder, logged):
    train_linker(coded(("sore", "1"), ("shivers", "7")), coded(("sore", "X:1")), encoder=encoder, epochs=0)
    assert "No dev concept is in the terminology" in logged.text
