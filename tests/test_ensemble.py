import json
from statistics import mean

import pytest

from disco_ner import DiscoError, Document, Ensemble, Entity, Recognizer, read, train, write
from disco_ner.ensemble import averaged
from tests.samples import DATA, TINY


@pytest.fixture(scope="module")
def other(notes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("other") / "model"
    train(notes, settings={**TINY, "epochs": 5, "window": 50}, seed=2, device="cpu").save_pretrained(folder)
    return folder


def scores(model, notes):
    return {(d.id, e.key): e.score for d in model.pipe(notes) for e in d.entities}


def test_a_score_is_the_mean_of_the_models_own(model, other, notes):
    each = [
        scores(Recognizer.from_pretrained(one, settings={"threshold": 0}), notes) for one in (model, other)
    ]
    means = {key: mean(own.get(key, 0) for own in each) for key in each[0] | each[1]}
    both = Ensemble(*map(Recognizer.from_pretrained, (model, other)), threshold=0.30001)
    wanted = {key: score for key, score in means.items() if score > 0.30001}
    assert len(wanted) > 100
    assert scores(both, notes) == pytest.approx(wanted, abs=1e-4)


def test_copies_of_a_model_give_what_it_gives(recognizer, notes):
    assert list(Ensemble(recognizer, recognizer).pipe(notes)) == list(recognizer.pipe(notes))


def test_a_label_is_left_to_the_models_that_have_it_and_no_score_is_a_full_vote():
    first = [Entity("A", [(0, 1)], score=0.8), Entity("B", [(2, 3)], score=0.6)]
    second = [Entity("A", [(4, 5)])]
    found = averaged([first, second], [("A", "B"), ("A",)], [(0.6, 0.6), (0.3, 0.3)])
    assert [(entity.label, entity.start, entity.score) for entity in found] == [("B", 2, 0.6), ("A", 4, 0.5)]


def test_discontinuous_entities_have_their_own_threshold():
    proposed = [Entity("A", [(0, 1)], score=0.3), Entity("A", [(0, 1), (2, 3)], score=0.3)]
    assert averaged([proposed] * 2, [("A",)] * 2, [(0.4, 0.1), (0.4, 0.4)]) == proposed[1:]


def test_both_thresholds_can_be_given(cli, model, other):
    asked = "predict", "--text", "She has fever and hip and knee pain.", "--model", model, "--model", other
    found = json.loads(cli(*asked, "--threshold", 0, "--set", "discontinuous_threshold=1").out)["entities"]
    assert {len(entity["fragments"]) for entity in found if entity["score"] < 1} == {1}


def test_attributes_come_from_the_first_model_that_has_them(recognizer, starter):
    found = Ensemble(recognizer, starter).predict("He denies chest pain.")
    assert {entity.attributes["assertion"] for entity in found} == {"absent"}


def test_labels_that_differ_are_reported(recognizer, logged):
    notes = [Document(str(n), f"Took aspirin {n} times.", [Entity("Drug", [(5, 12)])]) for n in range(10)]
    both = Ensemble(recognizer, train(notes, settings=TINY, device="cpu"))
    assert both.labels == ("Disorder", "Drug")
    assert "Not all the models have Disorder, Drug" in logged.text


def test_the_commands_take_several_models(cli, model, other, notes, tmp_path):
    write(notes[:20], gold := tmp_path / "gold.jsonl")
    models = "--model", model, "--model", other, "--threshold", 0.2
    found = tmp_path / "found.jsonl"
    assert cli("predict", gold, "-o", found, *models).code == 0
    both = Ensemble(*map(Recognizer.from_pretrained, (model, other)), threshold=0.2)
    assert {(d.id, e.key): e.score for d in read(found) for e in d.entities} == scores(both, notes[:20])
    direct, stored = (cli("evaluate", gold, "--json", *given).out for given in (models, [found]))
    assert json.loads(direct) == json.loads(stored)
    assert "no use for rescue" in cli("predict", gold, *models, "--set", "rescue=0.5").err


def test_bad_arguments_are_refused(recognizer):
    with pytest.raises(DiscoError, match="one by one"):
        Ensemble([recognizer, recognizer])
    with pytest.raises(DiscoError, match="0 to 1"):
        Ensemble(recognizer, threshold=2)


def test_a_setting_goes_to_the_models_that_can_use_it(cli):
    models = [word for name in ("fast", "neural-crf") for word in ("--model", DATA / "format-1" / name)]
    assert cli("predict", "--text", "Hip pain.", *models, "--set", "heuristic=all").code == 0
    assert "no use for int8" in cli("predict", "--text", "Hip pain.", *models, "--set", "int8=true").err
