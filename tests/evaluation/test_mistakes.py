import pytest

from disco_ner import Document, Entity, evaluate
from disco_ner.evaluation.mistakes import mistakes
from tests.samples import document

TEXT = "Severe hip and knee pain, then neck cramps."
SEVERE, HIP, KNEE, PAIN, NECK, CRAMPS = (0, 6), (7, 10), (15, 19), (20, 24), (31, 35), (36, 42)


@pytest.mark.parametrize(
    ("gold", "found", "expected"),
    [
        ([[PAIN]], [[PAIN]], []),
        ([[PAIN]], [[CRAMPS]], ["fn missed", "fp spurious"]),
        ([[KNEE, PAIN]], [[PAIN]], ["fn boundary", "fp boundary"]),
        ([[HIP, PAIN]], [[SEVERE, HIP, PAIN]], ["fn boundary", "fp boundary"]),
        ([[HIP, PAIN], [KNEE, PAIN]], [[KNEE, PAIN]], ["fn merge_missed"]),
        ([[HIP, PAIN]], [[HIP], [PAIN]], ["fn merge_missed", "fp merge_missed", "fp merge_missed"]),
        (
            [[HIP, PAIN], [NECK, CRAMPS]],
            [[HIP, CRAMPS], [NECK, CRAMPS]],
            ["fn wrong_merge", "fp wrong_merge"],
        ),
        ([[SEVERE, HIP, PAIN], [KNEE, PAIN]], [[HIP, PAIN], [KNEE, PAIN]], ["fn boundary", "fp boundary"]),
        ([[PAIN], [CRAMPS]], [[PAIN], [CRAMPS], [PAIN, CRAMPS]], ["fp wrong_merge"]),
    ],
)
def test_each_mistake_has_one_kind(gold, found, expected):
    assert [
        f"{m.side} {m.kind}" for m in mistakes([(document(TEXT, *gold), document(TEXT, *found))])
    ] == expected


def test_the_right_words_under_another_label():
    pair = document(TEXT, [HIP, PAIN]), document(TEXT, [HIP, PAIN], label="Other")
    assert [mistake.kind for mistake in mistakes([pair])] == ["label", "label"]


def test_the_calibration_error_weighs_each_bin_by_its_predictions():
    scored = [
        Entity("D", [fragment], score=score) for fragment, score in ((HIP, 0.9), (PAIN, 1.0), (NECK, 0.3))
    ]
    gold = document(TEXT, [HIP])
    assert evaluate(gold, Document("a", TEXT, scored)).calibration_error == pytest.approx((0.9 + 0.3) / 3)
    assert evaluate(gold, gold).calibration_error is None
