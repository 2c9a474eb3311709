import itertools
import subprocess
import sys

import pytest

from disco_ner import DiscoError, Document, Entity, Recognizer, evaluate
from disco_ner.step import CHARACTERS_AT_ONCE
from tests.invented import invented_notes


def test_it_finds_shared_and_parted_words_in_new_notes(recognizer):
    gold = invented_notes(40, seed=2)
    scores = evaluate(gold, recognizer.pipe(gold))
    assert min(scores.strict.f1, scores.discontinuous.f1, scores.overlapping.f1) > 0.9


def test_a_mention_is_found_across_a_line_wrap(recognizer):
    (entity,) = recognizer.predict("The left atrium is mildly\r\ndilated.")
    assert (entity.text, entity.fragments) == ("left atrium dilated", ((4, 15), (27, 34)))
    assert 0 < entity.score <= 1


@pytest.mark.parametrize("text", ["", " \n", ".", "😢\0\ud800"])
def test_any_text_is_accepted(recognizer, text):
    assert all(0 <= entity.start < entity.end <= len(text) for entity in recognizer.predict(text))


@pytest.mark.filterwarnings("ignore:A sentence had so many")
def test_a_very_long_sentence_is_read_to_its_end(recognizer):
    text = "She has " + "fever, nausea and " * 400 + "cough."
    assert recognizer.predict(text)[-1].end == len(text) - 1


def test_pipe_is_lazy_and_ordered_and_keeps_other_fields(recognizer):
    endless = (
        Document(str(n), "He has fever.", [Entity("Old", [(0, 2)])], extra={"n": n})
        for n in itertools.count()
    )
    found = list(itertools.islice(recognizer.pipe(endless), 3))
    assert [(d.id, d.extra["n"]) for d in found] == [("0", 0), ("1", 1), ("2", 2)]
    assert all(entity.label == "Disorder" for d in found for entity in d.entities)


def test_an_unknown_device_is_refused(model):
    with pytest.raises(DiscoError, match="auto, cpu or cuda"):
        Recognizer.from_pretrained(model, device="gpu")


def test_reading_and_scoring_never_import_torch():
    code = "from disco_ner import read, write, evaluate, show\n"
    code += "import disco_ner.cli.app, sys; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_several_jobs_give_the_same_documents(recognizer, notes, monkeypatch):
    monkeypatch.setitem(CHARACTERS_AT_ONCE, "cpu", 1000)
    assert list(recognizer.pipe(notes[:40], jobs=2)) == list(recognizer.pipe(notes[:40]))
