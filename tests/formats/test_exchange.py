import json

import pyarrow
import pyarrow.parquet
import pytest

from disco_ner import DiscoError, read
from tests.formats.exchange import BIGBIO, BIOC, TEXT, label_studio
from tests.samples import keys

PASSAGES = [("7", f"Café fall\n{TEXT}", [(((10, 13), (23, 27)), "D")])]


def texts(corpus):
    return [entity.text for document in corpus for entity in document.entities]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.XML", BIOC), ("a.jsonl", BIGBIO), ("a.json", f"[{BIGBIO}]")],
    ids=["bioc", "lines", "array"],
)
def test_passages_lie_at_their_offsets(name, content, encoding, files):
    (document,) = read(files({name: content.replace("\n", "\r\n").encode(encoding)}) / name)
    assert keys([document]) == PASSAGES
    assert document.entities[0].concepts[0]["id"] == "C1"


def test_bigbio_in_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([json.loads(BIGBIO)]), tmp_path / "a.parquet")
    assert keys(read(tmp_path / "a.parquet")) == PASSAGES


def test_bioc_offsets_in_bytes(files):
    in_bytes = BIOC.replace("Hip and", "Hïp and").replace("Hip pain", "Hïp pain")
    in_bytes = in_bytes.replace('length="3"', 'length="4"').replace('offset="23"', 'offset="24"')
    assert texts(read(files({"a.xml": in_bytes}))) == ["Hïp pain"]


@pytest.mark.parametrize("arrows", [[("hip", "pain"), ("knee", "pain")], [("pain", "hip"), ("pain", "knee")]])
def test_two_mentions_that_share_a_head_stay_two(arrows, files):
    assert texts(read(files({"a.json": label_studio(*arrows)}))) == ["Hip pain", "knee pain", "rash"]


def test_a_relation_with_another_name_is_asked_about(files, cli):
    export = files({"a.json": label_studio(("hip", "pain"), name="goes with")}) / "a.json"
    assert "--relation" in cli("convert", export).err
    assert '"Hip pain"' in cli("convert", export, "--relation", "goes with").out
    assert texts(read(export, relation="none")) == ["Hip", "knee", "pain", "rash"]


def test_relations_in_a_circle_are_refused(files):
    with pytest.raises(DiscoError, match=r"record 1: .* circle"):
        list(read(files({"a.json": label_studio(("hip", "pain"), ("pain", "hip"))})))
