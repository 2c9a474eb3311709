from dataclasses import replace

import pytest

from disco_ner import DiscoError, Recognizer, evaluate, train
from tests.samples import tiny


def two_labels(notes):
    def label(entity):
        return "Finding" if entity.text.endswith("ed") else "Symptom"

    return [replace(note, entities=[replace(e, label=label(e)) for e in note.entities]) for note in notes]


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("neural-crf", tiny("neural-crf", epochs=8)),
        ("feature-crf", {}),
        ("feature-graph", {"epochs": 2}),
        ("feature-two-stage", {"epochs": 3}),
    ],
)
def test_a_baseline_trains_resumes_saves_and_loads(preset, settings, notes, tmp_path):
    notes = two_labels(notes)
    options = {"preset": preset, "settings": settings, "checkpoint": tmp_path / "checkpoint", "device": "cpu"}
    trained = train(notes[:100], notes[100:120], **options)
    train(notes[:100], notes[100:120], **options, resume=True).save_pretrained(tmp_path / "model")
    found = list(Recognizer.from_pretrained(tmp_path / "model", device="cpu").pipe(notes[120:]))
    assert found == list(trained.pipe(notes[120:]))
    labels = evaluate(notes[120:], found).labels
    assert min(labels[label]["discontinuous"].f1 for label in ("Finding", "Symptom")) > 0.7


def test_one_trained_crf_decodes_with_either_heuristic(notes, tmp_path):
    train(notes[:60], preset="feature-crf").save_pretrained(tmp_path / "model")
    models = (
        Recognizer.from_pretrained(tmp_path / "model", settings={"heuristic": h}) for h in ("enough", "all")
    )
    text = "He has hip and knee pain and neck and back swelling."
    enough, every = ({entity.text for entity in model.predict(text)} for model in models)
    assert "knee pain" in enough
    assert enough < every
    with pytest.raises(DiscoError, match="not scheme"):
        Recognizer.from_pretrained(tmp_path / "model", settings={"scheme": "biohd"})
