import json
import sys

import pytest

from disco_ner import DiscoError, Document, read, write
from tests.formats.exchange import label_studio
from tests.samples import zipped


@pytest.mark.parametrize(("named", "output"), [("a.txt", "a.ann"), ("a.ann", "a.txt")])
def test_a_partner_file_is_an_input_too(named, output, files, cli):
    folder = files({"a.txt": "knee pain", "a.ann": "T1\tD 0 4\tknee\n"})
    assert "also an input" in cli("convert", folder / named, "-o", folder / output, "--to", "jsonl").err


@pytest.mark.parametrize("piped", [False, True])
def test_a_corpus_is_not_written_over_itself(piped, files, monkeypatch):
    file = files({"a.csv": "id,text\n1,Pain\n"}) / "a.csv"
    with file.open() as stream, pytest.raises(DiscoError, match="also an input"):
        monkeypatch.setattr(sys, "stdin", stream)
        write(read("-" if piped else file), file)


def test_a_half_moved_folder_is_not_read_and_the_next_run_completes_it(files):
    folder = files({"a.txt": "rash", ".incoming/b.txt": "cough"})
    with pytest.raises(DiscoError, match="Repeat its command"):
        read(folder)
    with pytest.raises(DiscoError, match="already there"):
        write([], folder)
    assert [document.id for document in read(folder)] == ["a", "b"]


def test_the_draft_of_a_killed_run_is_cleared_away(files):
    folder = files({".corpus.12345678.draft/corpus/a.txt": "rash"})
    write(Document("b", "cough"), folder)
    assert [file.name for file in folder.iterdir()] == ["b.txt"]


def test_an_unreadable_file_can_be_skipped(files):
    folder, errors = files({"a.txt": "rash"}), []
    (folder / "b.txt").symlink_to("nowhere")
    assert [document.id for document in read(folder, on_error=errors.append)] == ["a"]
    assert "b.txt" in str(errors[0])


def test_repeated_ids_are_reported_and_twin_brat_files_refused(files, logged):
    assert len(list(read(files({"a.txt": "rash", "a.text": "cough"})))) == 2
    assert "the id of an earlier one: 1" in logged.text
    with pytest.raises(DiscoError, match="same name"):
        list(read(files({"a.txt": "rash", "a.TXT": "cough", "a.ann": ""}, "brat")))


@pytest.mark.parametrize("stored", ["é".encode("cp437") + b"e", "é".encode()])
def test_names_in_zips_from_windows_and_macs(stored, files):
    archive = zipped({"caf@@.txt": "rash"}).replace(b"@@", stored)
    assert next(iter(read(files({"a.zip": archive}) / "a.zip"))).id.startswith("café")


def test_label_studio_regions_must_lie_in_the_note(files):
    (task,) = json.loads(label_studio())
    task["data"]["title"], task["annotations"][0]["result"][0]["to_name"] = "Gout", "title"
    with pytest.raises(DiscoError, match=r"data\.title"):
        list(read(files({"a.json": json.dumps([task])})))
    task["data"] = {"text": "/data/upload/1/a-note-with-a-long-name.txt"}
    with pytest.raises(DiscoError, match="address"):
        list(read(files({"a.json": json.dumps([task])})))
