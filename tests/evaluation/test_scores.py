from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner import DiscoError, Document, Entity, evaluate
from disco_ner.evaluation.counts import Counts
from disco_ner.evaluation.matching import sharing
from tests.samples import document

TEXT = "x" * 40
fragments = st.lists(st.integers(0, 40), min_size=4, max_size=4, unique=True).map(sorted)
entities = st.lists(
    st.builds(
        lambda label, f, n: Entity(label, [f[:2], f[2:]][:n]),
        st.sampled_from("AB"),
        fragments,
        st.integers(1, 2),
    ),
    max_size=6,
)


def characters(entity):
    return {at for start, end in entity.fragments for at in range(start, end)}


def test_relaxed_recall_counts_predictions_as_the_official_scorer_does():
    scores = evaluate([document(TEXT, [(0, 10)], [(20, 30)])], [document(TEXT, [(0, 4)], [(5, 10)])])
    assert (scores.relaxed.precision, scores.relaxed.recall, scores.strict.f1) == (1, pytest.approx(2 / 3), 0)


def test_a_gap_or_a_touch_is_no_overlap():
    scores = evaluate([document(TEXT, [(0, 5), (15, 20)])], [document(TEXT, [(5, 15)])])
    assert scores.relaxed == Counts(0, 1, 1)


def test_the_rows_of_a_worked_example():
    text = "Hip and knee pain with cough. Fever and rash."
    hip, knee, cough, fever, rash = [(0, 3), (13, 17)], [(8, 17)], [(23, 28)], [(30, 35)], [(40, 44)]
    scores = evaluate([document(text, hip, knee, cough, fever)], [document(text, knee, fever, fever + rash)])
    assert scores.strict == Counts(2, 1, 2)
    assert scores.discontinuous == Counts(0, 1, 1)
    assert scores.overlapping == Counts(1, 1, 1)
    assert scores.discontinuous_sentences == Counts(1, 0, 2)


@given(entities, entities)
def test_order_and_other_labels_change_nothing(gold, found):
    def score(order=1, labels="AB"):
        sides = ([e for e in side[::order] if e.label in labels] for side in (gold, found))
        return evaluate(*([Document("a", TEXT, side)] for side in sides))

    assert score() == score(order=-1)
    assert score().labels.get("A") == score(labels="A").labels.get("A")


@given(entities, entities)
def test_overlap_agrees_with_sets_of_characters(gold, found):
    gold, found = Document("a", TEXT, gold), Document("a", TEXT, found)

    def met(these, those):
        return sum(any(a.label == b.label and characters(a) & characters(b) for b in those) for a in these)

    right, missed = (
        met(found.entities, gold.entities),
        len(gold.entities) - met(gold.entities, found.entities),
    )
    assert evaluate([gold], [found]).relaxed == Counts(right, len(found.entities) - right, missed)
    pool = gold.entities
    assert sharing(pool) == [a for a in pool if any(a != b and characters(a) & characters(b) for b in pool)]


GOLD = document("secret pain", [(7, 11)])


@pytest.mark.parametrize(
    ("gold", "found", "said"),
    [
        ([GOLD], [], "no prediction for a"),
        ([GOLD], [GOLD, replace(GOLD, id="b")], "no gold for b"),
        ([GOLD], [GOLD, GOLD], "Two predicted"),
        ([GOLD], [document("secret ache")], "character 7"),
        ([Document("a", "secret pain", annotated=False)], [GOLD], "--unannotated"),
    ],
)
def test_a_mismatch_is_an_error(gold, found, said):
    with pytest.raises(DiscoError, match=said):
        evaluate(gold, found)


def test_paths_in_place_of_documents_are_a_clear_error():
    with pytest.raises(DiscoError, match=r"read\(path\)"):
        evaluate("gold.jsonl", "found.jsonl")


def test_predictions_may_have_the_old_name_of_a_label_or_the_new():
    for label in ("D", "New"):
        assert evaluate(GOLD, document(GOLD.text, [(7, 11)], label=label), labels="D,D=New").strict.f1 == 1
