import numpy as np
import pytest

from disco_ner import Recognizer, evaluate, train
from disco_ner.core import Mention, Sentence
from disco_ner.evaluation.counts import Counts
from disco_ner.models.choosing import chosen
from disco_ner.settings.choosing import for_decoding, for_fine_tuning, resolve
from disco_ner.training.progress import DevCounts
from disco_ner.training.thresholds import thresholds
from tests.samples import TINY

WHOLE, PARTED = ((0, 1),), ((0, 1), (2, 3))
TWO = {"threshold": 0.4, "discontinuous_threshold": 0.25}


def dev(scores, parted, right):
    mentions = [Mention(PARTED if p else WHOLE, "D", s) for s, p in zip(scores, parted, strict=True)]
    return [Sentence((), (m,) * int(r)) for m, r in zip(mentions, right, strict=True)], mentions, right


def test_no_other_pair_is_better_for_calibrated_scores():
    rng = np.random.default_rng(0)
    parted = rng.random(60_000) < 0.15
    scores = np.where(parted, rng.beta(0.6, 2, 60_000), rng.beta(0.3, 0.3, 60_000))
    right = rng.random(60_000) < scores

    def merit(whole, apart):
        kept = scores >= np.where(parted, apart, whole)
        cells = kept & right, kept & ~right, ~kept & right
        return DevCounts(*(Counts(*((c & part).sum() for c in cells)) for part in (True, parted))).merit

    whole, apart = thresholds(*dev(scores, parted, right)).values()
    grid = np.arange(0.1, 0.7, 0.02)
    assert merit(whole, apart) > max(merit(w, a) for w in grid for a in grid) - 0.001
    assert merit(whole, apart) > max(merit(one, one) for one in grid) + 0.001


@pytest.mark.parametrize(("right", "wanted"), [([True] * 4, 0.5), ([False] * 4, 0.2), ([], 0.2)])
def test_a_corpus_with_no_discontinuous_entity_gets_one_threshold(right, wanted):
    found = thresholds(*dev([0.9] * len(right), [False] * len(right), right))
    assert found == {"threshold": wanted, "discontinuous_threshold": None}


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({}, [PARTED]),
        ({"threshold": 0.35}, []),
        ({"threshold": 0.3}, [WHOLE, PARTED]),
        ({"threshold": 0.3, "discontinuous_threshold": 0.9}, [WHOLE]),
        ({"discontinuous_threshold": None}, []),
    ],
)
def test_a_named_threshold_holds_for_every_entity(changes, kept):
    settings = for_decoding(resolve("fast", TWO), changes).decoding
    assert [m.segments for m in chosen([Mention(s, "D", 0.3) for s in (WHOLE, PARTED)], settings)] == kept


def test_naming_either_turns_rescue_off():
    rescuing = resolve("fast", TWO | {"rescue": 0.6})
    assert [for_decoding(rescuing, {name: 0.9}).decoding.rescue for name in TWO] == [None, None]


def test_fine_tuning_chooses_both_afresh():
    assert for_fine_tuning(resolve("fast", TWO), {}).decoding == resolve("fast").decoding


@pytest.mark.parametrize("name", TWO)
def test_one_that_is_given_for_training_stands(name, notes):
    decoding = train(notes[:40], settings=TINY | {name: 0.77}, device="cpu")._network.settings.decoding
    assert decoding.thresholds(0)[1] == 0.77
    assert (decoding.threshold == 0.77) == (name == "threshold")


def test_the_score_that_training_reports_is_the_saved_models(notes, tmp_path):
    trained = train(notes[:60], notes[60:], settings=TINY | {"epochs": 6}, device="cpu")
    trained.save_pretrained(tmp_path / "model")
    scores = evaluate(notes[60:], Recognizer.from_pretrained(tmp_path / "model").pipe(notes[60:]))
    assert 0.3 < scores.strict.f1 < 1
    assert scores.strict.to_dict() == trained.history["dev_scores"]["strict"]
