from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner import DiscoError, Document, Entity, read, write
from disco_ner.formats.corpora.pipes import LABEL, SLOTS
from tests.samples import document, keys


@st.composite
def documents(draw):
    text = draw(st.text(st.sampled_from("ab1é😢.;| \t\n\r\u2028\ufeff"), min_size=1, max_size=30))
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = draw(st.lists(st.lists(offsets, min_size=1, max_size=3), max_size=4))
    concepts = st.sampled_from([[], [{"id": "C0000001"}], [{"id": "SCT:1"}]])
    entities = [
        Entity(LABEL, fragments, concepts=draw(concepts))
        for fragments in spans
        if any(text[start:end].strip() for start, end in fragments)
    ]
    whole = Document("note.1", text, entities)
    return replace(whole, entities=[replace(e, concepts=e.concepts[:1]) for e in whole.entities])


@pytest.mark.parametrize("format", ["jsonl", "brat", "share", "share-single"])
@given(original=documents())
def test_what_is_written_reads_back(format, original):
    with TemporaryDirectory() as folder:
        target = Path(folder, "out.jsonl" if format == "jsonl" else "out")
        write([original], target, format)
        (again,) = read(target)
    assert replace(again, entities=[replace(e, attributes={}) for e in again.entities]) == original


def rich(**fields):
    return Document("x/a", "Left\r\natrium is dilated.", [Entity(LABEL, [(0, 12), (16, 23)], **fields)])


@pytest.mark.parametrize(
    ("format", "original"),
    [
        (
            "jsonl",
            replace(rich(score=0.5, concepts=[{"id": "1", "n": 2}], extra={"by": "x"}), extra={"mrn": 7}),
        ),
        ("jsonl", Document("a", "half \ud83d", annotated=False)),
        (
            "brat",
            rich(attributes={"Negated": True, "Severity": "mild"}, concepts=[{"id": "1"}, {"id": "A:2"}]),
        ),
        ("brat", Document("a", "Never annotated.", annotated=False)),
        ("share-single", replace(rich(attributes=dict.fromkeys(SLOTS, "1-2")), id="a")),
        ("share", replace(rich(), id="a", extra={"share_report": "a.text"})),
    ],
)
def test_each_format_keeps_the_fields_it_holds(format, original, tmp_path, logged):
    write([original], tmp_path / "out", format)
    assert list(read(tmp_path / "out")) == [original]
    assert not logged.text


def test_brat_parts_a_fragment_at_a_line_break(tmp_path):
    write([rich()], tmp_path / "out")
    assert (tmp_path / "out/x/a.ann").read_text() == f"T1\t{LABEL} 0 4;6 12;16 23\tLeft atrium dilated\n"


def test_a_conversion_says_what_it_cannot_hold(tmp_path, logged):
    write([replace(rich(score=0.5, attributes={"old": True}), extra={"mrn": 7})], tmp_path / "out", "share")
    assert all(lost in logged.text for lost in ("scores: 1", "attributes: 1", '"mrn"', "ids with /"))


@pytest.mark.parametrize("ids", [["../a"], ["/a"], ["a", "a"], [""]])
def test_an_id_can_neither_escape_nor_overwrite(ids, tmp_path):
    with pytest.raises(DiscoError):
        write([Document(id, "x") for id in ids], tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield document("new")
        raise DiscoError("bad input")

    write(document("old"), tmp_path / "out.jsonl")
    with pytest.raises(DiscoError):
        write(failing(), tmp_path / "out.jsonl")
    assert keys(read(tmp_path)) == [("a", "old", [])]


def test_a_folder_with_files_is_not_written_into(files):
    with pytest.raises(DiscoError, match="new or empty"):
        write([document("new")], files({"a.txt": "old"}))


def test_a_replaced_file_stays_private(tmp_path):
    (tmp_path / "out.jsonl").touch(0o600)
    write(document("new"), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").stat().st_mode & 0o777 == 0o600
