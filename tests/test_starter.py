import json
import re

import pytest

from disco_ner import evaluate, read
from disco_ner.storage.location import STARTER
from experiments.demo import NOTE
from experiments.notes import corpus
from experiments.records import recorded
from experiments.starter.heads import shortened
from experiments.trial import counts_of
from tests.samples import keys, marked_up

SHOWN = [
    "He had [1,2:blood] [1:in his mouth] and [2:on his tongue].",
    "[Fracture of the distal third of the left radius]",
    "[N]/[V]/[D]",
    "Sclerae are anicteric. Bowel sounds positive. The cervix was dilated and the uterus sounded.",
]
OTHERS = [
    "She has [1:upper] and [2:lower] [1,2:limb weakness].",
    "The [1:liver] is mildly [1:enlarged].",
    "Mr. Smith has [gout].",
    "He has [acute on chronic systolic heart failure].",
]
HARD = [
    "Pt reports [cough], neg [fever|absent].",
    "[Chest pain|absent] -ve.",
    "Admit to r/o [sepsis|possible].",
    "FHx: [glaucoma|other]",
    "Imp: ?[PE|possible]",
    "She denies [fever|absent], [chills|absent], [nausea|absent] but reports [headache].",
    "There is no change in the [pleural effusion].",
    "Cannot exclude [pneumonia|possible].",
    "The [rash|absent] has resolved.",
    "Call if [vomiting|hypothetical] develops.",
    "He has no [hip pain|absent] but [knee pain].",
    "No [1:hip|absent] or [2:knee|absent] [1,2:pain].",
    "REVIEW OF SYSTEMS\n[Fever|absent]: no\n[Cough]: yes",
    "FAMILY HISTORY\n\n[Asthma|other]. [Gout|other].\n\nASSESSMENT\n\n[Gout].",
    "Family history\n[Stroke|other]\n[Melanoma|other]",
    "- No [fever|absent]\n- [Swelling]\n- [Diabetes]",
    "Family history - [stroke|other], [melanoma|other].",
    "Family history:\n- [Stroke|other]\n- [Melanoma|other]",
    "ROS: - [fever|absent], - [chills|absent], + [cough]",
    "Lives alone. Past medical history: [gout|past], [asthma|past]. Assessment: [cellulitis].",
]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize("markup", SHOWN + OTHERS)
def test_it_finds_these_entities_and_no_others(starter, markup, case):
    gold = [marked_up(case(markup))]
    assert keys(starter.pipe(gold)) == keys(gold)


@pytest.mark.parametrize("markup", HARD)
def test_it_gives_these_attributes(starter, markup):
    gold = marked_up(markup)
    (judged,) = starter.qualifier.pipe(gold)
    assert [e.attributes for e in judged.entities] == [e.attributes for e in gold.entities]


def test_a_finding_longer_than_any_segment_still_gives_its_head(starter):
    text = (
        "There is a fracture of the posterior aspect of the lateral third of the shaft of the left clavicle."
    )
    assert any("fracture" in entity.text for entity in starter.predict(text))
    long = marked_up("[ulcer on the outer side of the big toe of the left foot]")
    assert [entity.text for entity in shortened(long, 10).entities] == [
        "ulcer on the outer side of the big toe"
    ]


def test_it_is_the_default_and_small(cli):
    assert '"assertion": "absent"' in cli("predict", "--text", "He has no cough.").out
    assert sum(file.stat().st_size for file in STARTER.iterdir()) < 20_000_000


def test_the_recorded_scores_are_those_of_the_shipped_model(starter, corpora):
    gold = list(read(corpora / "notes/test/negex.jsonl"))
    counts = counts_of(evaluate(gold, starter.pipe(gold)))["strict"]
    assert counts == pytest.approx(recorded("starter", "scores")["negex"]["strict"], abs=2)


def test_no_sentence_that_is_shown_off_is_trained_on():
    def words(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    training = {words(s) for note in corpus.invented("train") for s in re.split(r"[.\n]", note.text)}
    shown = [s for text in (*(marked_up(m).text for m in SHOWN), NOTE) for s in re.split(r"[.\n]", text)]
    assert not training & {words(sentence) for sentence in shown if len(sentence.split()) > 2}


@pytest.mark.parametrize("part", corpus.PARTS)
def test_the_labels_fit_the_texts_that_were_labelled(part, corpora):
    for file in (corpus.HERE / "labels" / part).glob("*.jsonl"):
        given = {corpus.digest(document.text) for document in read(corpora / "notes" / part / file.name)}
        assert {json.loads(line)["sha256"] for line in file.read_bytes().splitlines()} == given
