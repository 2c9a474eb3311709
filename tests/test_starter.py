import pytest

from disco_ner import Document, Entity, Recognizer, evaluate
from disco_ner.storage.location import STARTER
from experiments.markup import marked_up
from experiments.records import recorded
from experiments.starter import convention, variations
from experiments.trial import counts_of
from tests.samples import keys


@pytest.fixture(scope="module")
def starter():
    return Recognizer.from_pretrained(device="cpu")


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "markup",
    [
        "He had [1,2:blood] [1:in his mouth] and [2:on his tongue].",
        "She has [1:upper] and [2:lower] [1,2:limb weakness].",
        "The [1:liver] is mildly [1:enlarged].",
        "Mr. Smith has [gout].",
        "He has [acute on chronic systolic heart failure].",
    ],
)
def test_it_resolves_coordinations_and_joins_findings(starter, markup, case):
    gold = [marked_up("a", case(markup))]
    assert keys(starter.pipe(gold)) == keys(gold)


def test_it_is_the_default_and_small(cli):
    assert '"label": "Disorder"' in cli("predict", "--text", "He has a cough.").out
    assert sum(file.stat().st_size for file in STARTER.iterdir()) < 15_000_000


def test_the_recorded_scores_are_those_of_the_shipped_model(starter):
    gold = [marked_up(str(number), line) for number, line in enumerate(variations.written("test"))]
    counts = counts_of(evaluate(gold, starter.pipe(gold)))["strict"]
    assert counts == pytest.approx(recorded("starter", "scores")["invented"]["strict"], abs=2)


def test_no_held_out_sentence_is_trained_on():
    training, test = (
        {marked_up("", s).text.lower() for s in variations.written(n)} for n in ("train-*", "test")
    )
    assert not training & test


def relabelled(markup, *labels):
    one = marked_up("a", markup)
    return [
        Document(
            "a", one.text, [Entity(label, e.fragments) for e, label in zip(one.entities, labels, strict=True)]
        )
    ]


def test_a_case_report_has_its_sites_joined_or_is_left_out():
    labels = ("Biological_structure", "Sign_symptom")
    (joined,) = convention.from_case_reports(relabelled("She had [knee] [pain].", *labels))
    assert [entity.text for entity in joined.entities] == ["knee pain"]
    assert not list(convention.from_case_reports(relabelled("Her [knee] gave her [pain].", *labels)))


def test_a_drug_label_gets_the_disorders_that_it_left_unmarked():
    label = relabelled("In lung cancer it causes [rash]. It treats cancer.", "AdverseReaction")
    (sentence,) = convention.from_drug_labels(label, {"cancer", "lung cancer"})
    assert [entity.text for entity in sentence.entities] == ["lung cancer", "rash"]
