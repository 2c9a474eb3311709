import pytest

from disco_ner import DiscoError, Document, Entity, write
from disco_ner.linking.loading import load_terminology
from disco_ner.linking.names import as_names
from tests.samples import workbook, zipped


def loaded(*paths, mapping=None):
    concepts = load_terminology(paths, mapping)[0].concepts
    return {
        id: ([*concept.names, *concept.aliases], concept.types, concept.parents)
        for id, concept in concepts.items()
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "007\tMénière, left\n007\tdizzy\n"),
        ("a.TXT", "\r\n007|Ménière, left\r\n\r\n007|dizzy"),
        ("a.csv", '007,"Ménière, left"\n007,dizzy\n'.encode("cp1252")),
        ("a.csv", "\ufeffExport;\r\n;\r\n Term ;Concept_ID\r\nMénière, left;007\r\ndizzy;007\r\n;\r\n"),
        ("a.txt", "code\tname\tsynonyms\tnotes\r007\tMénière, left\tdizzy\tx\r".encode("utf-16")),
        ("a.csv", 'id,name\n007,"Ménière, left|dizzy"\n'),
        ("a.zip", zipped({"__MACOSX/._a.tsv": "x", "a.tsv": "007\tMénière, left\n007\tdizzy\n"})),
        (
            "a.xlsx",
            workbook(
                {
                    "About": [["Ours"]],
                    "Terms": [["CUI", "STR"], ["007", "Ménière, left"], [], ["007", "dizzy"]],
                }
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 7 else "",
)
def test_a_table_as_users_save_it(files, name, content):
    assert loaded(files({name: content}) / name) == {"007": (["Ménière, left", "dizzy"], (), ())}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Diagnosis,SNOMED\nRash,12\n", "a.csv:2: this row has no name"),
        ("id,name\n", "no rows"),
        ("1,pain\n2\n", "a.csv:2: this row has no name"),
        ("1,pain\n2,pain, left\n", "a.csv:2: this row has 3 cells"),
        ("hip pain,1\n", "a.csv:1: the id is empty or holds a space"),
        ("key,wording\n1,pain\n", "a.csv:1: cannot tell which column"),
        ('id,name\n1,"pain\n2,rash\n', "a.csv:2: a quotation mark"),
        ('id,name\n1,"pain\nrash"\n', "a.csv:2: a cell runs over"),
        ("id,name\n3.87701E+15,pain\n", "a.csv:2: a spreadsheet has rounded"),
    ],
)
def test_a_bad_table_names_its_line(files, content, message):
    with pytest.raises(DiscoError, match=message):
        loaded(files({"a.csv": content}) / "a.csv")


def test_obo(files, logged):
    text = """format-version: 1.2
default-namespace: phenotype

[Term]
id: X:1
name: Joint pain ! a comment
synonym: "Sore \\"joints\\"" EXACT layperson [X:9]
synonym: "Pain" BROAD []
is_a: X:0 {source="a"} ! Pain

[Term]
id: X:2
name: obsolete Ache
is_obsolete: true

[Typedef]
id: part_of
"""
    assert loaded(files({"x.obo": text}) / "x.obo") == {
        "X:1": (["Joint pain", 'Sore "joints"'], ("phenotype",), ("X:0",))
    }
    assert "obsolete terms, left out: 1" in logged.text


@pytest.mark.parametrize("named", ["", "MRCONSO.RRF"])
def test_umls(files, named):
    names = [
        ("ENG", "S", "Sore hip", "N"),
        ("ENG", "P", "Hip pain", "N"),
        ("FRE", "P", "Coxalgie", "N"),
        ("ENG", "S", "Old", "O"),
    ]
    folder = files(
        {
            "MRCONSO.RRF": "".join(
                f"C1|{a}|{b}|L|PF|S|Y|A||||SAB|PT|9|{c}|0|{d}||\n" for a, b, c, d in names
            ),
            "MRSTY.RRF": "C1|T184|A2|Sign or Symptom|AT||\nC2|T047|B2|Disease|AT||\n",
        }
    )
    assert loaded(folder / named) == {"C1": (["Hip pain", "Sore hip"], ("T184", "Sign or Symptom"), ())}


def tabbed(*lines):
    return "".join(line.replace(",", "\t") + "\r\n" for line in lines)


def test_snomed_keeps_the_newest_active_rows_and_folds_through_parents(files):
    folder = files(
        {
            "T/sct2_Description_Full-en_INT.txt": tabbed(
                "id,effectiveTime,active,moduleId,conceptId,languageCode,typeId,term,caseSignificanceId",
                "1,2002,1,0,10,en,900000000000013009,Worry,0",
                "2,2002,1,0,10,en,900000000000003001,Anxiety (finding),0",
                "3,2010,0,0,10,en,900000000000013009,Nerves,0",
                "3,2002,1,0,10,en,900000000000013009,Nerves,0",
                "4,2002,1,0,11,en,900000000000013009,Mild anxiety,0",
                "5,2002,1,0,12,en,900000000000013009,Retired,0",
                "6,2002,1,0,13,en,900000000000013009,Rash,0",
            ),
            "T/sct2_Concept_Full_INT.txt": tabbed("id,effectiveTime,active", "12,2002,0"),
            "T/sct2_Relationship_Full_INT.txt": tabbed(
                "id,effectiveTime,active,moduleId,sourceId,destinationId,relationshipGroup,typeId",
                "7,2002,1,0,11,10,0,116680003",
                "8,2002,1,0,13,10,0,363698007",
            ),
        }
    )
    assert loaded(folder) == {
        "10": (["Anxiety", "Worry"], ("finding",), ()),
        "11": (["Mild anxiety"], (), ("10",)),
        "13": (["Rash"], (), ()),
    }
    core = (
        files({"core.txt": "SNOMED_CID|SNOMED_FSN|STATUS|CUI\n10|Anxiety (finding)|Current|C1\n"}, "m")
        / "core.txt"
    )
    assert loaded(folder, mapping=core) == {
        "10": (["Anxiety", "Worry", "Mild anxiety"], ("finding",), ()),
        "13": (["Rash"], (), ()),
    }


def test_a_direct_mapping_beats_a_parent_and_two_parents_decide_nothing(files):
    folder = files(
        {
            "t.csv": "id,name,parent\n1,a,\n2,b,\n3,c,1\n4,d,1|2\n",
            "map.tsv": "1\n2\n".replace("\n", "\t\n") + "3\t2\n",
            "twice.tsv": "3\t2\n3\t1\n",
            "chain.tsv": "3\t2\n2\t1\n",
            "other.tsv": "X:3\n",
        }
    )
    assert load_terminology([folder / "t.csv"], folder / "map.tsv")[1] == {"1": "1", "2": "2", "3": "2"}
    for name, message in (
        ("twice.tsv", "twice.tsv:2"),
        ("chain.tsv", "final target"),
        ("other.tsv", "none of its ids"),
    ):
        with pytest.raises(DiscoError, match=message):
            load_terminology([folder / "t.csv"], folder / name)


def test_a_corpus_gives_the_mentions_that_have_one_concept(tmp_path):
    entities = [
        Entity("D", [(0, 4)], concepts=[{"id": 1, "name": "Pain"}]),
        Entity("D", [(6, 10)], concepts=[{"id": "1"}, {"id": "2"}]),
    ]
    write([Document("a", "Ache, both", entities)], tmp_path / "a.jsonl")
    terminology, _ = load_terminology([tmp_path / "a.jsonl"])
    assert (as_names(terminology.mentions), terminology.concepts["1"].names) == ({("ache", "1"): 1}, ["Pain"])


def test_every_sheet_and_numbered_synonyms_are_read_and_the_rest_is_reported(files, logged):
    sheets = {
        "A": [["Code", "Term"], [1, "a"]],
        "B": [["Code", "Term", "Synonym 1", "label"], [2, "b", "c", "X"]],
        "C": [["x"]],
    }
    assert loaded(files({"a.xlsx": workbook(sheets)}) / "a.xlsx") == {
        "1": (["a"], (), ()),
        "2": (["b", "c"], (), ()),
    }
    assert all(unused in logged.text for unused in ("[B]:1 label", "[C]"))
