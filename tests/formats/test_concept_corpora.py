import pytest

from disco_ner import DiscoError, read, write
from tests.samples import workbook

CADEC = {"c/text/A.1.txt": "bad hip pain", "c/original/A.1.ann": "T1\tADR 8 12;0 3\tpain bad\n"}
BOTH = [{"id": "11", "name": "Pain and/or ache"}, {"id": "22", "name": "Hip"}]


@pytest.mark.parametrize(
    ("field", "concepts"),
    [
        ("11 | Pain and/or ache |+  22|Hip |", BOTH),
        (" 11 | Pain and/or ache | or 22 | Hip", BOTH),
        ("11/22", [{"id": "11"}, {"id": "22"}]),
        ("11 or 22", [{"id": "11"}, {"id": "22"}]),
        ("CONCEPT_LESS + 22", [{"id": "22"}]),
        ("22 | Hip | (site)", BOTH[1:]),
        ("CONCEPT_LESS", []),
    ],
)
def test_cadec_concept_lines_read_and_write(files, tmp_path, field, concepts):
    (post,) = read(files(CADEC | {"c/sct/A.1.ann": f"TT1\t{field} 0 3;8 12\tbad pain\n"}))
    assert list(post.entities[0].concepts) == concepts
    write(post, tmp_path / "out", "cadec")
    assert list(read(tmp_path / "out")) == [post]


def test_cadec_meddra_and_lines_that_do_not_fit(files, logged):
    folder = files(
        CADEC
        | {"c/sct/A.1.ann": "TT1\t11 | Hip | 4 7\thip", "c/meddra/A.1.ann": "TT1    100 0 3;8 12    bad pain"}
    )
    assert [
        e.concepts for format in ("cadec", "cadec-meddra") for d in read(folder, format) for e in d.entities
    ] == [(), ({"id": "100"},)]
    assert "fit no entity" in logged.text
    (folder / "c/sct/A.1.ann").write_text("TT1\t11 | Hip |")
    with pytest.raises(DiscoError, match=r"A\.1\.ann:1"):
        list(read(folder))


def test_psytar_mentions_are_found_in_their_sentences(files, logged):
    key, text = (
        ["drug_id", "sentence_index", "sentences"],
        "Pain? No, but hip and knee pain, and my mouth is dry.",
    )
    sheets = {
        "Sentence_Labeling": [key, ["x.1", 1, text], ["x.1", 2, "Fine."]],
        "ADR_Identified": [
            [*key, "ADR1", "ADR2", "ADR3", "ADR4"],
            ["x.1", 1, text, "hip pain", "Knee pain ", "dry mouth", "rash"],
        ],
        **{f"{label}_Identified": [key] for label in ("WD", "SSI", "DI")},
        "ADR_Mapped": [[*key[:2], "ADRs", "UMLS1"], ["x.1", 1, "hip pain", "C0000001 / Hip / Finding"]],
    }
    first, second = read(files({"p.xlsx": workbook(sheets)}) / "p.xlsx")
    assert [(e.fragments, e.concepts) for e in first.entities] == [
        (((14, 17), (27, 31)), ({"id": "C0000001"},)),
        (((22, 31),), ()),
        (((40, 45), (49, 52)), ()),
    ]
    assert (second.id, second.annotated, second.entities) == ("x.1.2", True, ())
    assert "their sentence lacks, left out: 1" in logged.text


def test_a_workbook_beside_a_corpus_is_not_opened(files):
    assert [document.id for document in read(files({"a.txt": "x", "a.ann": "", "meta.xlsx": "?"}))] == ["a"]
