import json

import pytest

from disco_ner import DiscoError, read
from tests.samples import keys, zipped

TEXT = "Ankles remain swollen.\n"
ANN = "T1\tD 0 6;14 21\tAnkles swollen\n"
KEY = (((0, 6), (14, 21)), "D")
RECORD = json.dumps({"id": "a", "text": TEXT, "entities": [{"label": "D", "fragments": KEY[0]}]}) + "\n"
TAC = """<?xml version="1.0" encoding="UTF-8"?>
<Label drug="x"><Text><Section name="warnings" id="S1">  Ankles &amp; hips swollen</Section>
<Section id="S2">None.</Section></Text>
<Mentions>
<Mention id="M1" section="S1" type="D" start="2,16" len="6,7" str="Ankles swollen"/></Mentions></Label>"""
KNOWTATOR = """<annotations textSource="a.txt">
<annotation><mention id="m"/><span start="14" end="21"/><span start="0" end="6"/></annotation>
<classMention id="m"><mentionClass id="D"/><hasSlotMention id="s"/></classMention>
<stringSlotMention id="s"><stringSlotMentionValue value="C0000001"/></stringSlotMention></annotations>"""


@pytest.mark.parametrize(
    "contents",
    [
        {"a.txt": TEXT, "a.ann": ANN},
        {
            "a.TXT": TEXT,
            "a.ANN": ANN.replace("\n", "\r"),
            ".DS_Store": b"\0",
            "annotation.conf": "[entities]",
        },
        {"a.txt": TEXT.encode("utf-16"), "a.ann": ANN.encode("utf-16")},
        {"a.txt": TEXT, "a.ann": ("\ufeff" + ANN).encode("utf-16-be")},
        {"x/text/a.txt": TEXT, "x/original/a.ann": ANN, "x/sct/a.ann": "TT1\tCONCEPT_LESS 0 1\tx"},
        {"b.jsonl": RECORD},
        {"b.JSONL": ("\n" + RECORD).replace("}\n", "}\r\n\r\n").encode("utf-8-sig")},
        {"b.jsonl": RECORD.encode("utf-16")},
        {"reports/a.txt": TEXT, "gold/a.txt": "a.txt||D||CUI-less||0||6||14||21\n"},
        {"a.txt": TEXT, "all.pipe": "a.txt||D||C1||14||21||0||6\r\n"},
        {"reports/a.txt": TEXT, "saved/a.txt.knowtator.xml": KNOWTATOR},
    ],
)
def test_each_form_reads_alike_from_a_folder_or_a_zip(contents, files):
    archive = files({"c.zip": zipped({**contents, "__MACOSX/._a.txt": b"\0"})}, "packed") / "c.zip"
    assert keys(read(files(contents))) == keys(read(archive)) == [("a", TEXT, [KEY])]


def test_a_corpus_can_be_looped_over_twice(files):
    corpus = read(files({"a.jsonl": RECORD}))
    assert list(corpus) == list(corpus) != []


def test_ids_are_paths_within_the_corpus(files):
    assert [d.id for d in read(files({"x/a.1.txt": "", "y/a.1.txt": ""}))] == ["x/a.1", "y/a.1"]


def test_an_annotation_file_named_alone_finds_its_text(files):
    folder = files({"a.txt": TEXT, "a.ann": ANN, "b.txt": "Other."})
    assert keys(read(folder / "a.ann")) == [("a", TEXT, [KEY])]


def test_tac_sections_are_documents(files):
    first, second = read(files({"X.xml": TAC}))
    assert (first.id, first.entities[0].text, first.extra["section"]) == (
        "X.S1",
        "Ankles swollen",
        "warnings",
    )
    assert (second.text, second.entities, second.annotated) == ("None.", (), True)


def test_inline_sentences_are_documents(files):
    content = "hip and knee pain\n0,0,3,3 ADR|2,3 ADR\n\nAll well .\n\n\nCough\n0,0 ADR\n"
    documents = list(read(files({"dev.txt": content}) / "dev.txt"))
    assert [[e.text for e in d.entities] for d in documents] == [["hip pain", "knee pain"], [], ["Cough"]]
    assert [d.id for d in documents] == ["dev.1", "dev.2", "dev.3"]


def test_knowtator_gives_the_concept(files):
    (document,) = read(files({"a.txt": TEXT, "a.txt.knowtator.xml": KNOWTATOR}))
    assert document.entities[0].concepts == ({"id": "C0000001"},)


def test_brat_attributes_reach_the_entity_through_an_event(files):
    (document,) = read(files({"a.txt": TEXT, "a.ann": ANN + "A1\tPolarity E1 NEG\nE1\tD:T1\nA2\tOld T1\n"}))
    assert document.entities[0].attributes == {"Polarity": "NEG", "Old": True}


def test_missing_annotations_differ_from_empty_ones(files, logged):
    documents = read(files({"a.txt": TEXT, "a.ann": "", "b.txt": TEXT}))
    assert [d.annotated for d in documents] == [True, False]
    assert "empty annotation files" in logged.text
    lines = '{"text": "x", "entities": []}\n{"text": "x"}\n{"text": "x", "entities": [], "annotated": false}'
    assert [d.annotated for d in read(files({"a.jsonl": lines}, "other"))] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("é😢\r\nrash", 3),
        ("é😢\r\nrash", 5),
        ("é😢\r\nrash", 8),
        ("é😢\r\nrash", 11),
        ("a\nb\nrash", 6),
        ("a rash", 3),
    ],
    ids=["no CR", "UTF-16", "bytes", "bytes and mark", "CR since removed", "mark"],
)
def test_the_quote_decides_the_counting_in_every_format(text, start, files, logged):
    entity = {"label": "D", "fragments": [[start, start + 4]], "text": "rash"}
    forms = [
        {"a.txt": text, "a.ann": f"T1\tD {start} {start + 4}\trash"},
        {"a.jsonl": json.dumps({"text": text, "entities": [entity]})},
    ]
    for number, contents in enumerate(forms):
        (document,) = read(files(contents, str(number)))
        assert document.entities[0].fragments == ((len(text) - 4, len(text)),)
    assert logged.text.count("repaired") == 2


@pytest.mark.parametrize("start", [11, 13])
def test_token_edges_decide_whether_share_counts_cr(start, files):
    contents = {"a.txt": "Exam\r\nSkin:\r\nrash today", "a.pipe": f"a.txt||D||C1||{start}||{start + 4}"}
    assert next(iter(read(files(contents)))).entities[0].text == "rash"


def test_a_quote_that_fits_no_counting_is_a_warning_and_the_offsets_stand(files, logged):
    assert keys(read(files({"a.txt": TEXT, "a.ann": "\nT1\tD 0 6;14 21\tsecret"}))) == [("a", TEXT, [KEY])]
    assert "a.ann:2" in logged.text
    assert "secret" not in logged.text


def test_another_encoding_is_reported_and_can_be_named(files, logged):
    folder = files({"a.txt": "жар".encode("cp1251")})
    assert [document.text for document in read(folder)] != ["жар"]
    assert "cp1252" in logged.text
    assert next(iter(read(folder, encoding="cp1251"))).text == "жар"


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ({"a.jsonl": '{"text": "secret"}\n["secret"]'}, "a.jsonl:2"),
        ({"a.jsonl": '{"note": "secret"}'}, 'a.jsonl:1: the field "text"'),
        ({"a.jsonl": '{"text": "secret", "entities": [{"label": "D", "fragments": [0, 2]}]}'}, "a.jsonl:1"),
        ({"a.jsonl": '{"text": "secret", "entities": [{"label": "D", "fragments": [[0, 9]]}]}'}, "a.jsonl:1"),
        (
            {"a.jsonl": '{"text": "é"}\n'.encode() + RECORD.encode() * 1000 + b'{"text": "secret \xe9"}'},
            "--encoding",
        ),
        ({"a.txt": "secret", "a.ann": "T1\tD 0 2\tse\nT1\tD 0 3\tsec"}, "a.ann:2"),
        ({"a.txt": "secret", "a.ann": "T1\tD 0 2;4\tsecret"}, "a.ann:1"),
        ({"a.txt": "secret", "a.ann": "T1\tD 0 2 4 6\tse et"}, "a.ann:1"),
        ({"a.txt": "secret", "a.ann": "secret"}, "a.ann:1"),
        ({"a.txt": "secret", "a.pipe": "a.txt||D||C1||0||2||4"}, "a.pipe:1"),
        ({"a.txt": "secret", "a.pipe": "b.txt||D||C1||0||2"}, "a.pipe:1: the report"),
        ({"x/a.txt": "secret", "y/a.txt": "other", "a.pipe": "a.txt||D||C1||0||2"}, "different texts"),
        ({"a.txt": "secret one\n0,0 D\n\nsecret\n0,1 D\n"}, "a.txt:5"),
        ({"a.xml": TAC.replace('len="6,7"', 'len="6"')}, "a.xml:5"),
        ({"a.xml": TAC.replace("&amp;", "& secret")}, "a.xml:2"),
        ({"a.xml": '<!DOCTYPE Label [<!ENTITY a "secret">]><Label>&a;</Label>'}, "not expanded"),
        ({"a.txt": b"secret\0\0\1"}, "not text"),
        ({"a.txt": TEXT, "a.ann": ANN, "b.jsonl": RECORD}, "--from"),
        ({"a.pdf": "secret"}, "a.pdf"),
    ],
)
def test_bad_input_is_one_error_that_names_the_place_and_quotes_nothing(contents, said, files):
    with pytest.raises(DiscoError) as error:
        list(read(files(contents)))
    assert said in str(error.value)
    assert "secret" not in str(error.value)


def test_a_damaged_archive_says_so(files):
    with pytest.raises(DiscoError, match="damaged"):
        read(files({"a.zip": zipped({"a.txt": TEXT})[:30]}) / "a.zip")


def test_a_note_with_a_number_on_its_second_line_is_not_inline(files):
    assert (
        read(files({"a.txt": "Platelets\n250,000 Today\n", "b.txt": "Pain on day\n1,2 today\n"})).format
        == "text"
    )


def test_a_users_own_annotated_field_passes_through(files):
    (document,) = read(files({"a.jsonl": '{"text": "x", "entities": [], "annotated": "2020"}'}))
    assert (document.annotated, document.extra) == (True, {"annotated": "2020"})


def test_bytes_of_no_likely_encoding_never_pass_without_naming_the_file(files, cli):
    assert "a.txt" in cli("convert", files({"a.txt": b"caf\xe9 \x81 pain"})).err


def test_offsets_that_no_quote_vouches_for_are_reported_if_they_split_a_word(files, logged):
    list(read(files({"a.txt": TEXT, "a.pipe": "a.txt||D||C1||0||6\na.txt||D||C1||2||8"})))
    assert "inside a word, as shifted offsets would: 1" in logged.text
    assert "a.pipe:2" in logged.text
