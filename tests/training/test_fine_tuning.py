import re
from dataclasses import replace

import pytest

from disco_ner import DiscoError, Document, Entity, Recognizer, evaluate, train
from tests.samples import tiny

STILL = {"epochs": 1, "learning_rate": 1e-9}


def with_drug(note, label="Disorder"):
    end = len(note.text)
    entities = [*(replace(e, label=label) for e in note.entities), Entity("Drug", [(end + 7, end + 14)])]
    return replace(note, text=note.text + " Takes aspirin daily.", entities=entities)


@pytest.mark.parametrize("label", ["Disorder", "Finding"])
def test_what_was_learnt_survives_new_words_and_labels(label, model, notes, logged):
    corpus = [with_drug(note, label) for note in notes]
    tuned = train(corpus[:3], corpus[3:20], init=model, settings=STILL)
    assert tuned.labels == tuple(sorted([label, "Drug"]))
    assert evaluate(corpus[20:], tuned.pipe(corpus[20:])).labels[label]["strict"].recall > 0.9
    assert ("has no Disorder" in logged.text) == (label != "Disorder")


def test_scores_that_were_fitted_on_discontinuous_sentences_alone_are_not_kept(model, notes, tmp_path):
    only = "discontinuous_sentences_only"
    first = train(notes[:10], notes[10:40], init=model, settings=STILL | {only: True})
    first.save_pretrained(folder := tmp_path / "first")
    assert "Only the sentences with a discontinuous" in (folder / "README.md").read_text(encoding="utf-8")
    second = train(notes[:10], notes[10:40], init=folder, settings=STILL | {only: False})
    assert second._network.calibration.weights != first._network.calibration.weights


def test_a_tiny_dev_set_does_not_spoil_the_scores(model, notes, logged):
    tuned = train(notes[:5], notes[5:6], init=model, settings=STILL)._network
    parent = Recognizer.from_pretrained(model)._network
    assert parent.calibration.precedents
    assert (tuned.calibration, tuned.settings.decoding) == (parent.calibration, parent.settings.decoding)
    assert "so few entities" in logged.text


def test_a_few_notes_teach_a_new_label_and_word(model, notes, tmp_path):
    corpus = [with_drug(note) for note in notes]
    train(corpus[:20], corpus[20:30], init=model, settings={"epochs": 12}).save_pretrained(tmp_path / "model")
    labels = evaluate(corpus[30:], Recognizer.from_pretrained(tmp_path / "model").pipe(corpus[30:])).labels
    assert min(row["strict"].f1 for row in labels.values()) > 0.85


@pytest.mark.parametrize("preset", ["paper", "neural-crf", "accurate"])
def test_every_neural_model_starts_where_its_parent_ended(preset, notes, tmp_path, request):
    extra = (
        {"transformer": request.getfixturevalue("encoder")}
        if preset == "accurate"
        else {"character_hidden": 4}
    )
    parent = train(notes[:60], notes[60:70], preset=preset, settings=tiny(preset, epochs=6, **extra))
    parent.save_pretrained(tmp_path / "parent")
    still = STILL | ({"transformer_learning_rate": 1e-9} if preset == "accurate" else {})
    child = train(
        [with_drug(note) for note in notes[:5]], notes[60:70], init=tmp_path / "parent", settings=still
    )
    before, after = (
        evaluate(notes[60:70], r.pipe(notes[60:70])).labels["Disorder"]["strict"] for r in (parent, child)
    )
    assert before.tp > 0
    assert after.recall >= before.recall - 0.15


@pytest.mark.parametrize("options", [{"preset": "paper"}, {"settings": {"word_hidden": 9}}])
def test_the_shape_of_the_model_cannot_change(options, model, notes):
    with pytest.raises(DiscoError, match="--init"):
        train(notes, init=model, **options)


def test_few_notes_are_cross_validated_and_no_gain_is_said_plainly(model, notes, logged):
    tuned = train(notes[:9], init=model, settings=STILL)
    assert (tuned.history["documents"], tuned.history["cross_validated"]) == (9, True)
    assert re.search(r"F1 by cross-validation on 9 notes: ([\d.]+) before.*, and \1 after", logged.text)
    assert "no better" in logged.text


def test_a_kept_label_is_not_forgotten_and_a_new_one_does_not_copy_it(starter):
    drugs = ["aspirin", "warfarin", "metformin", "lisinopril", "ibuprofen", "digoxin", "insulin", "codeine"]
    forms = ["She takes {} for gout.", "Started {} daily.", "He has a cough, on {}."]
    texts = [(form.format(drug), form.index("{"), drug) for form in forms for drug in drugs]
    corpus = [Document(text, text, [Entity("Drug", [(at, at + len(drug))])]) for text, at, drug in texts]
    tuned = train(corpus, corpus[::2], init="starter", keep_labels=True)
    found = tuned.predict("He has no hip pain, on aspirin.")
    assert [(entity.label, entity.text) for entity in found] == [
        ("Disorder", "hip pain"),
        ("Drug", "aspirin"),
    ]
    assert found[0].attributes["assertion"] == "absent"
