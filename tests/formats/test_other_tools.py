import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from disco_ner import DiscoError, read, write
from tests.formats.exchange import ANAFORA, DOCCANO, WEBANNO
from tests.samples import DATA, keys, marked_up

TEXT = "hip and knee pain"
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "padded": lambda text: text.replace("\n", "\t\t\r\n").encode(),
}


@pytest.mark.parametrize(
    "contents",
    [{"n/n": TEXT, "n/n.UMLS.gold.completed.xml": ANAFORA}, {"n.tsv": WEBANNO}, {"n.jsonl": DOCCANO}],
)
def test_an_entity_keeps_its_fragments_concept_and_attributes(files, contents):
    ((entity,),) = [document.entities for document in read(files(contents))]
    assert (entity.label, entity.text) == ("Sign_symptom", "hip pain")
    if "n.jsonl" not in contents:
        assert (entity.concept_ids, entity.attributes) == (["C1"], {"Polarity": "NEG"})


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    "case", ["pubtator-text", "webanno-tsv-3", "jsonl-doccano", "jsonl-prodigy", "bioc-json-pubtator3"]
)
def test_as_windows_and_spreadsheets_save_them(files, case, saved):
    (clean,) = (DATA / "inputs" / case / "input").iterdir()
    assert keys(read(files({clean.name: SAVED[saved](clean.read_text(encoding="utf-8"))}))) == keys(
        read(clean)
    )


def test_offsets_that_count_two_for_an_emoji(files):
    tsv = "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Sign|\n#Text=😀 rash\n1-1\t0-2\t😀\t_\n1-2\t3-7\trash\t*\n"
    anafora = {"n": "😀 rash", "n.S.gold.completed.xml": ANAFORA.replace("0,3;13,17", "3,7")}
    for folder in (files({"a.tsv": tsv}), files(anafora, "anafora") / "n.S.gold.completed.xml"):
        assert [entity.text for document in read(folder) for entity in document.entities] == ["rash"]


def test_two_annotators_of_one_note_need_adjudicating(files):
    contents = {"n": TEXT, "n.S.a.completed.xml": ANAFORA, "n.S.b.completed.xml": ANAFORA}
    with pytest.raises(DiscoError, match="Adjudicate"):
        list(read(files(contents)))
    assert next(iter(read(files({"n.S.gold.completed.xml": ANAFORA})))).entities


def test_a_rejected_task_is_no_training_data_and_a_users_own_label_passes_through(files):
    rejected = {"text": "rash", "spans": [{"start": 0, "end": 4, "label": "D"}], "answer": "reject"}
    lines = "\n".join(
        map(json.dumps, [rejected, {"text": "rash", "label": ["urgent"]}, {"text": "a", "label": []}])
    )
    assert [(d.annotated, len(d.extra)) for d in read(files({"a.jsonl": lines}))] == [
        (False, 2),
        (False, 1),
        (False, 1),
    ]


@pytest.mark.parametrize(
    ("name", "content", "warns"),
    [
        ("a.txt", "T1\tDisorder 0 4\trash\n", True),
        ("a.txt", 'c="rash" 1:0 1:0||t="problem"\n', True),
        ("a.txt", "He has <disease>gout</disease>.", True),
        ("a.txt", "rash B-D\nhere O\n", True),
        ("a.jsonl", '{"text": "rash", "denotations": [{"span": {"begin": 0, "end": 4}}]}', True),
        ("a.jsonl", '{"text": "a b c", "ner_tags": [0, 1, 0]}', True),
        ("a.csv", "id,text,marks\n1,rash,\"[[0, 4, 'D']]\"\n", True),
        ("a.txt", "K < 3.5 and > 2\nB-cell lymphoma\n# Plan", False),
    ],
)
def test_an_annotated_file_does_not_pass_for_a_bare_note_in_silence(files, logged, name, content, warns):
    list(read(files({name: content})))
    assert ("seem to hold annotations" in logged.text) == warns


def test_a_label_studio_project_comes_back_as_it_went(tmp_path):
    note = marked_up("No [1:hip|absent] but [2:knee] [1:pain].\r\n😀 [Gout|past]")
    note = replace(
        note,
        entities=[replace(entity, concepts=[{"id": "C1"}]) for entity in note.entities],
        extra={"ward": "B"},
    )
    write(note, tmp_path / "project", "label-studio")
    configuration = ElementTree.parse(tmp_path / "project/labelling-config.xml")
    (task,) = json.loads((tmp_path / "project/tasks.json").read_bytes())
    controls = {element.get("name") for element in configuration.iter()}
    assert {result.get("from_name") for result in task["predictions"][0]["result"]} <= controls
    task["annotations"] = task.pop("predictions")  # as when a person submits them unchanged
    (tmp_path / "export.json").write_text(json.dumps([task]))
    assert list(read(tmp_path / "export.json")) == [note]


def test_brat_gets_its_configuration_and_reading_passes_over_it(tmp_path, logged):
    write(note := marked_up("No [rash|absent]."), tmp_path / "brat")
    lines = (tmp_path / "brat/annotation.conf").read_text().splitlines()
    assert {"Disorder", "assertion\tArg:<ENTITY>, Value:present|absent|possible|hypothetical"} <= set(lines)
    assert (list(read(tmp_path / "brat")), logged.text) == ([note], "")
