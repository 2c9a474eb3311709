import json
import random
import shutil

import numpy as np
import pytest

from disco_ner import DiscoError, Recognizer, train
from disco_ner.core import Mention, Sentence
from disco_ner.integrations.packing import packed, unpacked
from disco_ner.models.precedents import Precedents
from tests.samples import TINY

STORED = "precedents.json"


def sentence(text, *shapes, label="D"):
    return Sentence(tuple(text.split()), tuple(Mention(shape, label) for shape in shapes))


def counts(precedents, text, *shape, label="D"):
    """The two counts, read from the logit by weighing each alone."""
    asked = np.zeros(1), [Mention(shape, label)], [sentence(text)]
    each = (Precedents(precedents.counts, w).corrected(*asked) for w in ((0, 0, 1, 0), (0, 0, 0, 1)))
    return tuple(round(np.expm1(logit).item()) for logit in each)


def test_a_wording_is_counted_where_it_was_marked_and_where_it_was_not():
    precedents = Precedents.of(
        [
            sentence("Hip pain today", ((0, 2),)),
            sentence("hip pain and hip pain", ((0, 2),)),
            sentence("pain", ((0, 1),)),
            sentence("knee and foot ache", ((0, 1), (3, 4))),
            sentence("no knee ache"),
        ]
    )
    assert counts(precedents, "his HIP pain", (1, 3)) == (2, 1)
    assert counts(precedents, "hip or knee pain", (0, 1), (3, 4)) == (2, 1)
    assert counts(precedents, "pain", (0, 1)) == (1, 3)
    assert counts(precedents, "knee ache", (0, 2)) == (1, 1)
    assert counts(precedents, "hip pain", (0, 2), label="Other") == (0, 0)
    assert counts(precedents, "hip", (0, 1)) == (0, 0)


@pytest.mark.parametrize("telling", [True, False])
def test_they_count_only_as_far_as_dev_bears_them_out(telling):
    precedents, rng = Precedents.of([sentence("cough", ((0, 1),))] * 5), random.Random(0)
    dev = [sentence(word) for word in ("cough", "visit") * 500]
    right = [rng.random() < (0.9 if telling and one.words == ("cough",) else 0.3) for one in dev]
    asked = np.zeros(len(dev)), [Mention(((0, 1),), "D")] * len(dev), dev
    chances = 1 / (1 + np.exp(-precedents.fitted(*asked, right).corrected(*asked)[:2]))
    assert chances == pytest.approx([0.9 if telling else 0.3, 0.3], abs=0.05)


def test_they_travel_with_the_model_and_spell_nothing_out(recognizer, model, notes):
    assert "pain" not in (model / STORED).read_text()
    assert STORED in (model / "README.md").read_text(encoding="utf-8")
    for copy in (Recognizer.from_pretrained(model, device="cpu"), unpacked(packed(recognizer), "cpu")):
        assert list(copy.pipe(notes[:20])) == list(recognizer.pipe(notes[:20]))
        assert copy._identity() == recognizer._identity()


@pytest.mark.parametrize("damage", ["lost", "changed"])
def test_a_model_does_not_run_without_its_own(model, damage, tmp_path):
    file = shutil.copytree(model, tmp_path / "model") / STORED
    file.write_text(json.dumps(json.loads(file.read_text()) | {"counts": {}}))
    if damage == "lost":
        file.unlink()
    with pytest.raises(DiscoError, match=f"needs its {STORED}.*precedents=false"):
        Recognizer.from_pretrained(file.parent)


@pytest.mark.parametrize("how", ["turned off", "paper", "cross-validated", "not from a parent"])
def test_a_model_without_them_leaves_none_in_the_folder(how, model, notes, tmp_path):
    folder, brief = shutil.copytree(model, tmp_path / "model"), {"epochs": 1}
    choices = {
        "turned off": {"dev": notes[20:60], "settings": TINY | brief | {"precedents": False}},
        "paper": {"dev": notes[20:60], "preset": "paper", "settings": TINY | brief},
        "cross-validated": {"settings": brief},
        "not from a parent": {"dev": notes[20:60], "init": model, "settings": brief | {"precedents": False}},
    }
    train(notes[:20], device="cpu", **choices[how]).save_pretrained(folder)
    assert not (folder / STORED).exists()
    assert STORED not in (folder / "README.md").read_text(encoding="utf-8")
