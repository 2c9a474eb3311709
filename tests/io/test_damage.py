"""Nothing is lost or leaked when files are damaged, or when runs collide."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import sys
import tarfile
import threading
import tracemalloc

import pyarrow.parquet
import pytest
import torch

from disco_ner import DiscoError, Document, Linker, Pipeline, Recognizer, read, train, write
from disco_ner.io.atomic import locked
from disco_ner.models.devices import pick_device
from disco_ner.step import CHARACTERS_AT_ONCE
from tests.samples import TINY, document, zipped

NOTES = {f"{number:02}.txt": f"Note {number} has a rash.".encode() for number in range(20)}
CODECS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def tarred(contents):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as tar:
        for name, data in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return stream.getvalue()


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.tar.bz2", "a.tar.xz", "a.jsonl.gz"])
def test_a_flipped_bit_or_a_cut_is_an_error_or_changes_nothing(name, tmp_path):
    lines = "".join(json.dumps({"text": text.decode()}) + "\n" for text in NOTES.values()).encode()
    file = tmp_path / name
    data = zipped(NOTES) if ".zip" in name else CODECS[file.suffix](tarred(NOTES) if "tar" in name else lines)
    for at in range(1, len(data), max(1, len(data) // 150)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]):
            file.write_bytes(damaged)
            try:
                assert [note.text.encode() for note in read(file)] == list(NOTES.values())
            except DiscoError as error:
                assert name in str(error)


@pytest.mark.parametrize("suffix", CODECS)
@pytest.mark.parametrize("size", [1024 * 5, 1024 * 5 + 100, 1024 * 5 + 520])
def test_a_tar_that_was_cut_short_before_it_was_compressed(suffix, size, files):
    folder = files({f"a.tar{suffix}": CODECS[suffix](tarred(NOTES)[:size])})
    with pytest.raises(DiscoError, match=r"a\.tar.*damaged"):
        read(folder / f"a.tar{suffix}")


def test_an_archive_is_not_held_in_memory(files):
    folder = files(
        {"a.tar.gz": gzip.compress(tarred({f"{n}.txt": b"rash " * 100_000 for n in range(60)}), 1)}
    )
    read(files({"warm.txt": "a"}, "warm"))
    tracemalloc.start()
    assert sum(1 for _ in read(folder / "a.tar.gz")) == 60
    assert tracemalloc.get_traced_memory()[1] < 10_000_000
    tracemalloc.stop()


@pytest.mark.parametrize("name", ["folder", "a.jsonl"])
def test_a_second_run_to_one_output_is_refused(name, tmp_path):
    refusals = []

    def second():
        try:
            write(document("other"), tmp_path / name)
        except DiscoError as error:
            refusals.append(str(error))

    def notes():
        yield document("first", id="1")
        (thread := threading.Thread(target=second)).start()
        thread.join()
        yield document("second", id="2")

    write(notes(), tmp_path / name)
    assert [note.id for note in read(tmp_path / name)] == ["1", "2"]
    assert "Another run is writing" in refusals[0]
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_so_is_one_to_a_checkpoint(notes, tmp_path):
    held, done = threading.Event(), threading.Event()

    def hold():
        with locked(tmp_path / "checkpoint"):
            held.set()
            done.wait(30)

    threading.Thread(target=hold).start()
    held.wait(30)
    with pytest.raises(DiscoError, match="Another run"):
        train(notes[:10], settings=TINY, checkpoint=tmp_path / "checkpoint")
    done.set()


def test_resuming_names_what_changed_and_notices_damage(recognizer, notes, files, tmp_path, monkeypatch):
    monkeypatch.setitem(CHARACTERS_AT_ONCE, "cpu", 5000)

    def interrupted():
        yield from notes
        raise KeyboardInterrupt

    def pipeline(terms):
        return Pipeline(recognizer, Linker.from_terminology(files({"terms.tsv": terms})))

    with pytest.raises(KeyboardInterrupt):
        pipeline("1\thip pain\n").write(interrupted(), tmp_path / "a.jsonl")
    with pytest.raises(DiscoError, match=r"with another terminology\."):
        pipeline("2\thip pain\n").write(notes, tmp_path / "a.jsonl", resume=True)
    journal = tmp_path / "a.jsonl.journal"
    journal.write_bytes(journal.read_bytes().replace(b"Disorder", b"Disordes", 1))
    with pytest.raises(DiscoError, match=r"journal:\d+: this is damaged"):
        pipeline("1\thip pain\n").write(notes, tmp_path / "a.jsonl", resume=True)


def test_a_checkpoint_is_checked_and_is_not_left_mapped(notes, tmp_path, monkeypatch):
    file, options = tmp_path / "checkpoint", {"settings": {**TINY, "epochs": 1}, "resume": True}
    train(notes[:10], checkpoint=file, **options)
    data, mapped = file.read_bytes(), []
    if sys.platform == "linux":  # Windows cannot replace a file that is mapped
        from disco_ner.training.checkpoint import Checkpoint

        maps = file.with_name("maps")
        monkeypatch.setattr(
            Checkpoint, "save", lambda *_: mapped.append(shutil.copyfile("/proc/self/maps", maps))
        )
        train(notes[:10], checkpoint=file, settings=TINY, resume=True)
        assert str(file) not in mapped[0].read_text()
    file.write_bytes(data[:-50] + bytes([data[-50] ^ 1]) + data[-49:])
    with pytest.raises(DiscoError, match="checkpoint is damaged"):
        train(notes[:10], checkpoint=file, **options)


def test_a_changed_word_of_a_models_vocabulary_is_noticed(model, tmp_path):
    file = shutil.copytree(model, tmp_path / "model") / "vocabulary.json"
    file.write_bytes(file.read_bytes().replace(b'"pain"', b'"pair"'))
    with pytest.raises(DiscoError, match="not a whole"):
        Recognizer.from_pretrained(file.parent)


@pytest.mark.parametrize(
    "rows",
    [
        '2,"Quenby has\n3,c\n4,d\n',
        '2,"Quenby said "no" to\nOrlith Quenby, her son"\n3,c\n4,d\n',
        '2,"Quenby has\n3,c\n4,"d"\n',
    ],
)
def test_with_skip_a_stray_quotation_mark_costs_one_note(cli, files, rows):
    result = cli("convert", files({"a.csv": f"id,text\n1,a\n{rows}"}), "--to", "jsonl", "--on-error", "skip")
    assert [json.loads(line)["id"] for line in result.out.splitlines()] == ["1", "3", "4"]
    assert (result.code, "a.csv:3" in result.err, "Quenby" in result.err) == (3, True, False)


def test_two_stray_marks_do_not_swallow_the_notes_between(files):
    with pytest.raises(DiscoError, match=r"a.csv:2: quotation marks join 3 lines"):
        list(read(files({"a.csv": 'id,text\n1,"a\n2,b\n3,c 5"\n'})))


@pytest.mark.parametrize(
    "output", [["a.parquet"], ["brat"], ["share", "--to=share"], ["cadec", "--to=cadec"]]
)
def test_with_skip_a_note_that_the_output_cannot_hold_costs_only_itself(cli, tmp_path, output):
    write([document("a", id="1"), document("b\ud800", id="2"), document("c", id="3")], tmp_path / "in.jsonl")
    result = cli("convert", tmp_path / "in.jsonl", "--on-error=skip", "-o", tmp_path / output[0], *output[1:])
    assert (result.code, "Document 2" in result.err) == (3, True)
    assert [note.text for note in read(tmp_path / output[0], "cadec" if "cadec" in output else None)] == [
        "a",
        "c",
    ]


def test_an_accent_that_comes_late_decides_the_encoding(files, cli):
    table = ("id,text\n" + "1,plain words\n" * 8000 + "2,Ménière\n").encode("cp1252")
    assert list(read(files({"a.csv": table})))[-1].text == "Ménière"
    assert "Ménière" in cli("convert", "-", "--to", "jsonl", stdin=table).out


def test_wide_columns_do_not_pile_up(tmp_path):
    write(
        (Document(str(n), "a", extra={"scan": f"{n} " * 250_000}) for n in range(60)), tmp_path / "a.parquet"
    )
    assert pyarrow.parquet.ParquetFile(tmp_path / "a.parquet").metadata.row_group(0).num_rows < 40


def test_ids_become_names_that_windows_allows_and_come_back(tmp_path):
    ids = ["a:1", "con", "50%3A", "why?/x.", "end./y"]
    write([document("rash", [(0, 4)], id=id) for id in ids], tmp_path / "brat")
    names = [file.name for file in (tmp_path / "brat").rglob("*")]
    assert not [name for name in names if {*name} & {*":?"} or name.startswith("con.") or name.endswith(".")]
    assert sorted(note.id for note in read(tmp_path / "brat")) == sorted(ids)


def test_on_windows_a_draft_is_not_made_private(tmp_path, monkeypatch):
    """There a private folder passes its permissions on to its files, which keep them when they are moved."""
    modes = []

    def notes():
        modes.extend(draft.stat().st_mode for draft in tmp_path.glob("*.draft"))
        yield document("a")

    monkeypatch.setattr("disco_ner.io.atomic.sys", type("sys", (), {"platform": "win32"}))
    write(notes(), tmp_path / "brat")
    assert modes == [(tmp_path / "brat").stat().st_mode]


def test_a_windows_1252_console_prints_the_drawing(icd, monkeypatch):
    from disco_ner import show

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := io.BytesIO(), "cp1252"))
    show(icd.pipe(document("gout ≥ 2", [(0, 4)])))
    assert b"gout ? 2" in screen.getvalue()
    assert b"> M10.9" in screen.getvalue()


def test_auto_passes_over_a_gpu_that_torch_has_no_code_for(monkeypatch, logged):
    def ones(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert pick_device("auto").type == "cpu"
    assert "too old" in logged.text


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_a_damaged_second_stream_is_not_taken_for_the_end(suffix, files):
    stream = CODECS[suffix](b'{"text": "a"}\n')
    with pytest.raises(DiscoError, match="damaged"):
        list(read(files({f"a.jsonl{suffix}": stream + b"?" + stream[1:]})))


@pytest.mark.parametrize(
    ("table", "kept"),
    [
        ("id,text\nA1,a\nA2,first\nHIV, on treatment\nA3,c\n", ["A1", "A3"]),
        ("id,text\n1,a\n2,first\nsecond\n3,c\n", ["1", "3"]),
        ("text,id\na,1\nfirst\nsecond,2\nc,3\n", ["1", "3"]),
        ("id,text\n1,a\nTEMP,b\nVan Dyke,c\n", ["1", "TEMP", "Van Dyke"]),
    ],
)
def test_no_half_of_a_broken_row_is_kept_but_an_odd_id_is(files, table, kept):
    errors = []
    assert [note.id for note in read(files({"a.csv": table}), on_error=errors.append)] == kept
    assert bool(errors) == (len(kept) == 2)
