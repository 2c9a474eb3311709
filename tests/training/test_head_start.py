from dataclasses import replace

import numpy as np
import pytest

from disco_ner import DiscoError, Document, Entity, Recognizer, evaluate, train, write
from disco_ner.storage.folder import load_model
from disco_ner.storage.location import STARTER
from tests.invented import invented_notes

BRIEF = {"epochs": 2}
JAPANESE = "患者は、{} 日前から、発熱と、咳があり、 CT では、異常なし。腹痛、嘔吐、下痢を認める。"
SPANISH = "La paciente refiere dolor abdominal intenso desde hace {} días, sin fiebre ni vómitos."


@pytest.fixture(scope="module")
def few():
    notes = invented_notes(60)
    notes = [replace(d, entities=[Entity("Finding", e.fragments) for e in d.entities]) for d in notes]
    return notes[:12], notes[12:]


@pytest.fixture(scope="module")
def started(few):
    return train(*few, settings=BRIEF, device="cpu")


def test_the_default_beats_starting_from_nothing(few, started):
    bare = train(*few, settings=BRIEF, device="cpu", from_scratch=True)
    scores = [evaluate(few[1], model.pipe(few[1])).strict.f1 for model in (started, bare)]
    assert scores[0] > scores[1] + 0.2
    assert started.history["from_starter"]
    assert "from_starter" not in bare.history


def test_only_weights_are_taken(started, tmp_path):
    started.save_pretrained(tmp_path / "model")
    model = load_model(tmp_path / "model")[0]
    assert model.labels == ("Finding",)
    assert Recognizer.from_pretrained(tmp_path / "model").qualifier is None
    assert model.settings.decoding.rescue is None
    card = (tmp_path / "model" / "README.md").read_text(encoding="utf-8")
    assert "from the starter's weights" in card
    assert "MTS-Dialog" in card
    assert "Held-out scores" not in card


@pytest.mark.parametrize("init", [None, "starter"])
@pytest.mark.parametrize(("notes", "fitted"), [(48, False), (400, True)])
def test_only_a_large_dev_set_replaces_the_starters_calibration(few, init, notes, fitted):
    dev = invented_notes(12 + notes)[12:]
    dev = [replace(d, entities=[Entity("Finding", e.fragments) for e in d.entities]) for d in dev]
    model, starter = train(few[0], dev, init=init, settings={"epochs": 1})._network, load_model(STARTER)[0]
    ratios = np.delete(np.divide(model.calibration.weights, starter.calibration.weights), 3)  # 3 is the shift
    assert np.allclose(ratios, ratios[0], rtol=0.01) != fitted
    assert model.calibration != starter.calibration


def test_nothing_is_said_of_the_starters_own_label(few, logged):
    train(*few, settings={"epochs": 1}, device="cpu")
    assert "Starting from the starter" in logged.text
    assert "--qualifier starter" in logged.text
    assert "Disorder" not in logged.text


@pytest.mark.parametrize("how", ["shape", "vectors", "paper"])
def test_other_shapes_vectors_and_presets_start_from_nothing(few, how, tmp_path):
    (vectors := tmp_path / "vectors.txt").write_text("2 3\npain 1 0 0\nknee 0 1 0\n")
    settings = {"shape": {"word_hidden": 16}, "vectors": {"vectors": vectors}, "paper": {}}[how]
    model = train(*few, preset="paper" if how == "paper" else None, settings=settings | {"epochs": 1})
    assert "from_starter" not in model.history
    assert len(model._network.tables["words"]) < 1000


def test_a_run_resumes_with_more_epochs(few, tmp_path):
    for epochs in (1, 30):
        settings = {"epochs": epochs, "patience": 1}
        model = train(few[1], settings=settings, checkpoint=tmp_path / "checkpoint", resume=True)
    assert 1 < len(model.history["epochs"]) < 30
    assert not model.history["cross_validated"]


@pytest.mark.parametrize("text", [SPANISH, JAPANESE])
def test_another_language_starts_from_nothing(text, logged):
    notes = [Document(str(n), text.format(n), [Entity("X", [(0, text.index(" "))])]) for n in range(10)]
    assert "from_starter" not in train(notes, settings={"epochs": 1}, device="cpu").history
    assert "does not look like English" in logged.text


def test_the_flag(cli, few, tmp_path):
    write(few[0], notes := tmp_path / "notes.jsonl")
    done = cli("train", notes, "-o", tmp_path / "model", "--from-scratch", "--set", "epochs=1")
    assert done.code == 0
    assert "from_starter" not in Recognizer.from_pretrained(tmp_path / "model").history
    with pytest.raises(DiscoError, match="Give only one"):
        train(few[0], init="starter", from_scratch=True)
