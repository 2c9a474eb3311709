import csv
import json
import pickle
import shutil

import pytest

from disco_ner import DiscoError, Document, Entity, Linker, read, write
from disco_ner.linking.encoder import encoder
from disco_ner.linking.shipped import table
from tests.samples import DATA, marked_up


def code(linker, mention):
    return next((concept["id"] for concept in linker.link(mention)), None)


def codes(linker, markup):
    return [next(iter(e.concept_ids), None) for e in next(linker.pipe(marked_up(markup))).entities]


@pytest.mark.parametrize("case", sorted((DATA / "terminologies").iterdir()), ids=lambda case: case.name)
def test_terminologies_as_users_bring_them(case):
    linker = Linker.from_terminology(case / "input")
    for line in map(json.loads, (case / "expected.jsonl").read_bytes().splitlines()):
        text = line.get("text", line["mention"])
        start = text.rindex(line["mention"])
        (note,) = linker.pipe(Document("a", text, [Entity("D", [(start, start + len(line["mention"]))])]))
        assert note.entities[0].concept_ids == [line["id"]] * bool(line["id"])


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("Diabetes", "E11.9"),
        ("DVT", "I82.409"),
        ("d.v.t.", "I82.409"),
        ("ALL", "C91.00"),
        ("all", None),
        ("Right", None),
        ("symptoms", None),
        ("XVT", None),
        ("MS", None),
        ("L knee pain", "M25.562"),
        ("painfull knees", "M25.569"),
        ("right sided achilles tendonitis", "M76.61"),
        ("can't catch my breath", "R06.02"),
        ("pnuemonia", "J18.9"),
        ("bicycle", None),
    ],
)
def test_icd_10_cm_as_clinicians_write(icd, mention, expected):
    assert code(icd, mention) == expected


def test_the_note_decides_an_abbreviation(icd):
    assert codes(icd, "Echo shows mitral stenosis. The [MS] is mild.") == [code(icd, "mitral stenosis")]
    assert codes(icd, "A pleural effusion (PE) was seen. The [PE] grew.") == ["J90"]
    assert codes(icd, "[BD] (bipolar disorder) since 2001.") == [code(icd, "bipolar disorder")]
    assert codes(icd, "Suspected [PE].") == ["I26.99"]


def test_a_concept_says_how_sure_it_is_and_whence_it_comes(icd, tmp_path):
    write(icd.pipe(marked_up("[hypertension], [left hip fracture]")), tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig")))
    assert [(r["concept_id"], r["concept_billable"]) for r in rows] == [("I10", "True"), ("S72.002", "False")]
    assert float(rows[0]["concept_probability"]) > 0.9
    assert rows[0]["concept_release"].isdigit()
    write(linked := list(icd.pipe(marked_up("[gout]"))), tmp_path / "a.parquet")
    assert next(iter(read(tmp_path / "a.parquet"))).entities[0].concepts == linked[0].entities[0].concepts


def test_a_threshold_cuts_on_the_score_in_place_of_the_probability(icd):
    (guess,) = icd.with_options(threshold=0).link("wobbly kneecap on bicycle")
    assert not icd.with_options(threshold=guess["score"] + 0.01).link("wobbly kneecap on bicycle")
    assert not icd.with_options(min_probability=guess["probability"] + 0.01).link("wobbly kneecap on bicycle")


def test_a_users_wordings_override_ours(files):
    own = (
        files({"own.csv": "wording,code\ndiabetes,E109\nMS,I34.2\ncough,-\nthe grumbles,R10.9\n"}) / "own.csv"
    )
    linker = Linker.from_terminology(own, "icd10cm")
    assert [code(linker, m) for m in ("Diabetes", "MS", "cough", "the grumbles")] == [
        "E10.9",
        "I34.2",
        None,
        "R10.9",
    ]
    assert linker.link("the grumbles")[0]["name"] == "Unspecified abdominal pain"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "codes.txt",
            "I10     Essential hypertension\nS72009A Fracture of neck of femur, initial encounter\n",
            "I10 S72.009",
        ),
        ("own.tsv", "I10\tEssential hypertension\nS72009\tFracture of neck of femur\n", "I10 S72009"),
        ("own.tsv", "I10\tBicycle\nS72\tTeapot\n", ""),
    ],
)
def test_our_wordings_serve_any_file_of_icd_10_cm_and_no_other(files, name, content, expected):
    linker = Linker.from_terminology(files({name: content}))
    assert " ".join(filter(None, (code(linker, m) for m in ("HTN", "hip fracture", "asthma")))) == expected


def test_a_narrower_concept_gives_way_to_its_parent(files):
    terms = "id,name,parent\n1,Knee joint sprain,\n2,Left knee sprain,1\n"
    terms += "3,Neonatal jaundice,\n4,Gout with tophus,\n"
    linker = Linker.from_terminology(files({"a.csv": terms}), threshold=0.5)
    assert [code(linker, m) for m in ("knee sprain", "sprain of left knee", "jaundice", "gout")] == [
        "1",
        "2",
        None,
        None,
    ]


def test_a_branch(icd, files):
    heart = Linker.from_terminology("icd10cm", under="I00-I99,R07")
    assert [code(heart, m) for m in ("HTN", "chest pain", "diabetes")] == ["I10", "R07.9", None]
    with pytest.raises(DiscoError, match="--under names 9, which the terminology lacks"):
        Linker.from_terminology(files({"a.tsv": "1\tGout\n"}), under="9")


def test_hpo_keeps_the_abnormalities():
    hpo = Linker.from_terminology("hpo")
    assert [code(hpo, m) for m in ("Right", "CP", "can't catch my breath")] == [None, None, "HP:0002094"]


def test_a_path_wins_over_a_ready_name(files, monkeypatch):
    monkeypatch.chdir(files({"icd10cm/a.tsv": "1\tGout\n"}))
    assert code(Linker.from_terminology("icd10cm"), "gout") == "1"


def test_an_index_is_cached_until_its_file_changes_or_it_is_damaged(files, logged, tmp_path, monkeypatch):
    monkeypatch.setenv("DISCO_NER_CACHE", str(tmp_path / "cache"))
    rows = "".join(f"C-{n}\tinvented name {n}\n" for n in range(5000))
    folder = files({"a.tsv": f"1\tGout\n{rows}"})

    def built():
        logged.clear()
        return code(Linker.from_terminology(folder), "gout"), "The terminology has" in logged.text

    assert [built(), built()] == [("1", True), ("1", False)]
    next((tmp_path / "cache").rglob("names.json")).write_text("{")
    assert [built(), built()] == [("1", True), ("1", False)]
    files({"a.tsv": f"2\tGout\n{rows}"})
    assert built() == ("2", True)


def test_a_stored_linker_outlives_the_encoder_that_indexed_it(tmp_path, monkeypatch):
    shutil.unpack_archive(DATA / "format-2/linker.zip", tmp_path)
    monkeypatch.setattr(encoder(), "checksum", 0)
    assert code(Linker.from_pretrained(tmp_path), "hip pains") == "M25.559"


def test_every_shipped_wording_has_a_code_of_the_release(icd):
    assert set(table("wordings").values()) <= set(icd._index.names.ids)


def test_a_remark_is_no_definition_and_capitals_survive_splitting(icd):
    assert codes(icd, "[DM] (diet managed), [MI] (mid 2010)") == ["E11.9", "I21.9"]
    assert len(icd.with_options(split=True).link("ALL/AML")) == 2


def test_a_users_own_id_wins_and_a_used_linker_is_no_larger_to_send(icd, files):
    table = "I10\tEssential hypertension\nR51.9\tHeadache\nR05.9\tCough\nLOC-1\tFrontal headache\n"
    assert code(Linker.from_terminology(files({"a.tsv": table})), "frontal headache") == "LOC-1"
    icd.link("wobbly knees")
    assert len(pickle.dumps(icd)) < 45_000_000
