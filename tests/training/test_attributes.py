import csv
import json
import random
from dataclasses import replace

import pytest

from disco_ner import DiscoError, Document, Entity, Qualifier, Recognizer, evaluate, read, train, write
from tests.samples import TINY, marked_up

SIGNS = ("cough", "fever", "rash", "nausea", "headache", "wheeze", "itching", "vertigo")
QUICK = {"settings": {**TINY, "epochs": 15}, "device": "cpu"}


def corpus(count, name="negation", values=("no", "yes"), seed=0, **constant):
    rng, documents = random.Random(seed), []
    for number in range(count):
        first, second = rng.sample(SIGNS, 2)
        note = marked_up(
            rng.choice(("No [{}|absent] but [{}].", "Has [{}], denies [{}|absent].")).format(first, second)
        )
        entities = [
            replace(e, attributes={name: values[e.attributes["assertion"] == "absent"], **constant})
            for e in note.entities
        ]
        documents.append(Document(f"{number:05}-000001-ECHO_REPORT", note.text, entities))
    return documents


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attributes") / "model"
    train(corpus(80), corpus(20, seed=1), **QUICK).save_pretrained(folder)
    return folder


def test_attributes_are_learnt_whatever_their_names_and_each_entity_is_judged_alone(learnt):
    found = Recognizer.from_pretrained(learnt).predict("No wheeze but rash.")
    assert [entity.attributes for entity in found] == [{"negation": "yes"}, {"negation": "no"}]
    assert all(0.5 < entity.attribute_probabilities["negation"] <= 1 for entity in found)


def test_free_text_is_left_alone_and_a_flag_chooses(logged):
    notes = [
        replace(
            d, entities=[replace(e, attributes={**e.attributes, "note": f"id {d.id}"}) for e in d.entities]
        )
        for d in corpus(40)
    ]
    assert list(train(notes, **QUICK).qualifier.attributes) == ["negation"]
    assert "free text or ids: note" in logged.text
    assert train(notes, attributes="none", **QUICK).qualifier is None
    with pytest.raises(DiscoError, match="They have: negation, note"):
        train(notes, attributes="severity", **QUICK)


def test_notes_without_attributes_keep_a_parents(learnt, recognizer):
    bare = [replace(d, entities=[replace(e, attributes={}) for e in d.entities]) for d in corpus(20)]
    tuned = train(bare, init=learnt, settings={"epochs": 1})
    assert tuned.predict("No wheeze but rash.")[0].attributes == {"negation": "yes"}
    assert recognizer.qualifier is None


def test_a_flag_that_is_left_unset_where_it_does_not_hold(tmp_path):
    notes = [
        replace(
            d,
            entities=[
                replace(e, attributes={k: v for k, v in e.attributes.items() if v}) for e in d.entities
            ],
        )
        for d in corpus(80, "Negated", (False, True))
    ]
    write(notes, tmp_path / "brat")
    found = train(read(tmp_path / "brat"), **QUICK).predict("No wheeze but rash.")
    assert [entity.attributes for entity in found] == [{"Negated": True}, {}]


def test_a_model_of_share_2014_writes_its_slots_back(cli, tmp_path):
    write(corpus(80, subject="patient"), tmp_path / "share", "share-single")
    train(read(tmp_path / "share"), **QUICK).save_pretrained(tmp_path / "model")
    write(Document("00001-000002-ECHO_REPORT", "No wheeze but rash."), tmp_path / "new.jsonl")
    cli(
        "predict",
        tmp_path / "new.jsonl",
        "--model",
        tmp_path / "model",
        "-o",
        tmp_path / "out",
        "--to",
        "share-single",
    )
    (pipes,) = (tmp_path / "out").glob("pipe/*")
    assert [line.split("|")[3] for line in pipes.read_text().splitlines()] == ["yes", "no"]


def test_any_tools_entities_and_any_recogniser_can_borrow_them(cli, learnt, model, tmp_path):
    write(
        Document("a", "No cough.", [Entity("Sign", [(3, 8)], attributes={"side": "left"})]),
        tmp_path / "a.jsonl",
    )
    (entity,) = json.loads(cli("qualify", tmp_path / "a.jsonl", "--model", learnt).out)["entities"]
    assert entity["attributes"] == {"side": "left", "negation": "yes"}
    borrowed = cli("predict", "--text", "He has hip pain.", "--model", model, "--qualifier", "starter")
    assert '"assertion": "present"' in borrowed.out
    with pytest.raises(DiscoError, match="gives no attributes"):
        Qualifier.from_pretrained(model)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.xml", "brat"])
def test_they_go_through_every_format_that_is_read_back(starter, name, tmp_path):
    found = list(starter.pipe(["No fever. Her mother had asthma."]))
    write(found, tmp_path / name)
    assert [e.attributes for d in read(tmp_path / name) for e in d.entities] == [
        e.attributes for e in found[0].entities
    ]


def test_a_table_has_them_after_its_released_columns(starter, tmp_path):
    write(starter.pipe(Document("a", "No fever.", extra={"time": "9:30"})), tmp_path / "a.csv")
    (row,) = csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig"))
    assert list(row)[9:13] == ["attributes", "time", "assertion", "assertion_probability"]
    assert (row["time"], row["entity_time"], row["assertion"]) == ("9:30", "current", "absent")


def test_a_denial_shows_without_colour(tmp_path):
    note = marked_up("No [fever|absent]. Perhaps [gout|possible].")
    write(note, tmp_path / "a.html")
    assert [entity.caption for entity in note.entities] == ["Disorder [ABSENT]", "Disorder [POSSIBLE]"]
    assert '<b class="in absent">fever' in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_each_value_is_scored_and_so_are_whole_entities():
    gold, found = marked_up("[a|absent] [b|absent] [c] [d]"), marked_up("[a|absent] [b] [c] d")
    scores = evaluate([gold], [found]).attributes
    absent, whole = scores.values["assertion"]["absent"], scores.whole
    assert ((absent.tp, absent.fp, absent.fn), (whole.tp, whole.fp, whole.fn)) == ((1, 0, 1), (2, 1, 2))
