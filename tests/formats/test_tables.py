import csv
import io
import itertools
import sys
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pyarrow
import pyarrow.parquet
import pytest

from disco_ner import DiscoError, Document, Entity, read, write
from tests.samples import workbook

TEXT = 'Café "x", a; b|c\tend\r\nmore'
QUOTED = '"' + TEXT.replace('"', '""') + '"'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"id,text,ward\n007,{QUOTED},B\n"),
        ("a.CSV", f"Notes;;\r\n;;\r\nNote_ID;NOTE TEXT;ward\r\n007;{QUOTED};B\r\n;;\r\n".encode("cp1252")),
        ("a.tsv", f"ward\tid\ttext\t\r\nB\t007\t{QUOTED}\t".encode("utf-16")),
        ("a.csv", f"sep=|\nid|text|ward\n007|{QUOTED}|B"),
        (
            "a.xlsx",
            workbook(
                {
                    "About": [["x"]],
                    "S": [
                        ["Export"],
                        [],
                        ["id", "text", "ward"],
                        ["007", TEXT.replace("\r", "_x000D_"), "B"],
                    ],
                }
            ),
        ),
    ],
    ids=range(5),
)
def test_notes_as_users_save_them(files, name, content):
    assert list(read(files({name: content}) / name)) == [Document("007", TEXT, extra={"ward": "B"})]


@pytest.mark.parametrize(
    ("name", "content", "format", "texts"),
    [
        ("a.csv", "Report:,Echo export\nid,text\n1,Pain\n", None, ["Pain"]),
        ("a.csv", ",mrn,note\n0,1,Pain\n1,2,Report\n", None, ["Pain", "Report"]),
        ("a.csv", "id,text\n1,Pain\n\ufeffid,text\n2,Rash\n", None, ["Pain", "Rash"]),
        ("a.tsv", 'id\ttext\n1\t"Sharp" pain\n2\tRash\n', None, ['"Sharp" pain', "Rash"]),
        ("a.tsv", 'id\ttext\n1\t"Pain\n2\tRash of 2"\n', "unquoted-tsv", ['"Pain', 'Rash of 2"']),
        ("a.xlsx", workbook({"S": [["text"], ["Rash"], ["=== NOTE ==="]]}), None, ["Rash", "=== NOTE ==="]),
        ("export", "id;text\n1;Pain\n", None, ["Pain"]),
    ],
    ids=range(7),
)
def test_what_could_be_misread(files, name, content, format, texts):
    assert [document.text for document in read(files({name: content}) / name, format)] == texts


def test_a_field_named_like_an_entitys_column_is_kept(tmp_path):
    write(Document("a", "x", [Entity("D", [(0, 1)])], extra={"label": "urgent"}), tmp_path / "a.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text(encoding="utf-8-sig")))
    assert (row["label"], row["document_label"]) == ("D", "urgent")


def test_one_column_with_a_very_long_cell(files):
    documents = read(files({"a.csv": "text\nfever; cough\n" + "x" * 200_000}) / "a.csv")
    assert [(d.id, len(d.text)) for d in documents] == [("a:2", 12), ("a:3", 200_000)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("mrn,story\n1,x\n", {}, "name one of its columns with --text-column"),
        ("note,report\nx,y\n", {}, "would fit: note, report"),
        ("id,text\n1,x\n", {"id_column": "mrn"}, "no column 'mrn'"),
        ("1,He has a marker rash.\n", {}, "name one of its columns with --text-column"),
        ("id,text\n1,marker, rash\n", {}, "a.csv:2: this row has 3 cells"),
        ('id,text\n1,x\n2,"marker\n3,y\n', {}, "a.csv:3: a quotation mark"),
        ("", {}, "empty"),
        ("1001,Metastatic marker\n1002,Rash\n", {}, "name one of its columns with --text-column"),
        ("n1,marker HIV positive\n", {}, "name one of its columns with --text-column"),
        (
            "MRN,Kind,Findings\n1,Echo,Cough\n3,Report,marker\n",
            {},
            "name one of its columns with --text-column",
        ),
        ("id,text\n1,fever\nmarker has gout\n", {}, "a.csv:3: this row has too few"),
        ("id,text,ward\n1,Knee pain\nmarker has gout,A\n", {}, "a.csv:3: this row has too few"),
        ('id,text\n1,"marker" he said\n', {}, "a.csv:2: a quotation mark"),
        ('id\ttext\n1\t"marker\n2\tRash of 2"\n', {}, "a.csv:2: .*unquoted-tsv"),
        ("id,text\n1,marker\n".encode("utf-16-le"), {}, "not text"),
    ],
)
def test_an_unclear_table_is_refused_without_quoting_it(files, content, options, message):
    with pytest.raises(DiscoError, match=message) as caught:
        list(read(files({"a.csv": content}) / "a.csv", **options))
    assert "marker" not in str(caught.value)


def test_named_columns_from_standard_input(cli):
    out = cli(
        "convert", "-", "--text-column", "story", "--id-column", "MRN", stdin=b"mrn,story,text\n1,x,y\n"
    ).out
    assert out == '{"id": "1", "text": "x", "entities": [], "annotated": false, "text_3": "y"}\n'


@pytest.mark.parametrize(
    ("first", "line", "format"), [(b"text\n", b"%s\n", "csv"), (b"", b'{"text": "%s"}\n', None)]
)
def test_endless_standard_input_streams(first, line, format, monkeypatch):
    lines = itertools.chain([first + line % b"a"], itertools.repeat(line % (b"b" * 1000)))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=SimpleNamespace(read=lambda size: next(lines))))
    monkeypatch.setattr("disco_ner.io.streams._KEPT_BYTES", 200_000)
    corpus = read("-", format)
    assert sum(len(document.text) for document in itertools.islice(corpus, 501)) == 500_001
    with pytest.raises(DiscoError, match="read twice"):
        list(corpus)


def test_entities_go_out_a_row_each_and_never_as_a_formula(tmp_path):
    entity = Entity("D", [(0, 2), (5, 6)], score=0.5, concepts=[{"id": "1", "name": "@x"}])
    write([Document("-1", "=A b c", [entity], extra={"+ward": " =1"})], tmp_path / "a.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text(encoding="utf-8-sig")))
    assert list(row.values()) == [
        "'-1",
        "D",
        "'=A c",
        "0",
        "6",
        "[[0, 2], [5, 6]]",
        "0.5",
        "1",
        "'@x",
        "",
        "' =1",
    ]
    assert "'+ward" in row
    with pytest.raises(DiscoError, match="table of entities"):
        list(read(tmp_path / "a.csv"))


def test_parquet_holds_everything(tmp_path):
    entity = Entity(
        "D", [(0, 1), (4, 5)], score=0.1, concepts=[{"id": "1", "score": 0.3}], attributes={"old": True}
    )
    odd = replace(entity, label="E", concepts=[{"id": 2, "by": "x"}], extra={"n": [1]})
    documents = [
        Document("a", "x y z", [entity, odd], extra={"mrn": 7, "day": date(2020, 1, 2), "list": [1]}),
        Document("b", "", extra={"mrn": "unknown"}),
        Document("c", "é", []),
    ]
    for some in (documents, []):
        write(some, tmp_path / "a.parquet")
        assert list(read(tmp_path / "a.parquet")) == some


def test_other_peoples_parquet(tmp_path, cli):
    columns = {"note_id": [1, 2], "note_text": ["x", None], "day": [date(2020, 1, 2), None]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    assert [(d.id, d.text) for d in read(tmp_path / "a.parquet")] == [("1", "x"), ("2", "")]
    assert '"day": "2020-01-02"' in cli("convert", tmp_path / "a.parquet").out
    (tmp_path / "a.parquet").write_bytes(b"PAR1")
    assert "not a whole Parquet file" in cli("convert", tmp_path / "a.parquet").err
