"""DISCO_KILLS=20 gives the long form of the tests that kill a command."""

import errno
import multiprocessing
import os
import random
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch

from disco_ner import Recognizer, read, write
from disco_ner.cli.app import main
from disco_ner.formats.corpora import jsonl
from disco_ner.models.two_stage.neural import NeuralTwoStage
from tests.samples import TINY, keys

KILLS = int(os.environ.get("DISCO_KILLS", "2"))

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="this needs fork, and Linux's devices")


def run_for(seconds, *arguments):
    """Whether the command was still running, and so was killed."""
    process = multiprocessing.get_context("fork").Process(target=main, args=([*map(str, arguments)],))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -9)
    return bool(process.exitcode)


def killed_and_resumed(command, folder):
    """The output of an unbroken run, and then of each run that was killed at a random moment and resumed."""
    began, rng, kills = time.perf_counter(), random.Random(1), 0
    run_for(None, *command, folder / "whole")
    span = time.perf_counter() - began
    yield folder / "whole"
    while kills < KILLS:
        output = folder / f"run-{rng.getrandbits(32)}"
        if run_for(rng.uniform(0.2, 1) * span, *command, output):
            kills += 1
            run_for(None, *command, output, "--resume")
            yield output


@pytest.fixture
def corpus(notes, tmp_path):
    write((replace(note, id=f"{n}-{note.id}") for n in range(7) for note in notes), tmp_path / "notes.jsonl")
    return tmp_path / "notes.jsonl"


@on_linux
def test_killed_training_ends_at_the_same_weights(notes, tmp_path):
    write(notes[:40], tmp_path / "notes.jsonl")
    settings = [f"--set={key}={value}" for key, value in (TINY | {"epochs": 6}).items()]
    command = ("train", tmp_path / "notes.jsonl", *settings, "--device=cpu", "-o")
    whole, *others = ((f / "model.safetensors").read_bytes() for f in killed_and_resumed(command, tmp_path))
    assert others == [whole] * KILLS


@on_linux
def test_killed_prediction_misses_and_doubles_nothing(corpus, model, tmp_path):
    command = ("predict", corpus, "--model", model, "--device=cpu", "--to=jsonl", "-o")
    whole, *others = (keys(read(file)) for file in killed_and_resumed(command, tmp_path))
    assert others == [whole] * KILLS
    assert not [file for file in tmp_path.iterdir() if file.suffix in (".journal", ".draft")]


@pytest.fixture
def failing(monkeypatch):
    """Make the writing of JSONL fail after so many documents, once."""

    def arrange(error, after):
        def broken(documents, stream, notices):
            monkeypatch.undo()
            for _ in zip(range(after), documents, strict=False):
                stream.write(b"half")
            raise error

        monkeypatch.setattr(jsonl, "write", broken)

    return arrange


@pytest.mark.parametrize(
    ("error", "status"),
    [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "No space left"), 1), (MemoryError(), 1)],
)
def test_a_failure_is_one_line_and_keeps_the_old_output(error, status, failing, cli, notes, model, tmp_path):
    write(notes[:9], tmp_path / "notes.jsonl")
    (output := tmp_path / "out.jsonl").write_text("old")
    command = ("predict", tmp_path / "notes.jsonl", "--model", model, "-o", output)
    failing(error, 4)
    stopped = cli(*command)
    assert (stopped.code, len(stopped.err.splitlines()), output.read_text()) == (status, 1, "old")
    assert "--resume" in stopped.err
    assert "Resuming after note 4" in cli(*command, "--resume").err
    assert keys(read(output)) == keys(Recognizer.from_pretrained(model).pipe(notes[:9]))


def test_resuming_needs_the_same_run(failing, cli, corpus, model, tmp_path):
    command = ("predict", corpus, "--model", model, "-o", tmp_path / "out.jsonl")
    failing(KeyboardInterrupt(), 1000)
    cli(*command)
    assert "Pass --resume" in cli(*command).err
    assert "another threshold" in cli(*command, "--resume", "--threshold", 0.9).err
    corpus.write_text(corpus.read_text().replace("0-note-002", "other"))
    assert "Note 2 of the input" in cli(*command, "--resume").err
    assert (tmp_path / "out.jsonl.journal").exists()


@pytest.mark.parametrize(
    ("contents", "place"),
    [
        ({"a.jsonl": '{"text": "rash"}\n{"text": \n{"text": "cough"}\n'}, "a.jsonl:2"),
        ({"a.csv": "id,text\n1,rash\n2,a,b\n3,cough\n"}, "a.csv:3"),
        ({"a.txt": "rash", "b.txt": b"\0\1", "c.txt": "cough"}, "b.txt"),
        (
            {
                "a.txt": "rash",
                "a.ann": "",
                "b.txt": "a",
                "b.ann": "T1\tD 0 9\ta",
                "c.txt": "cough",
                "c.ann": "",
            },
            "b.ann:1",
        ),
    ],
)
def test_a_bad_document_can_be_skipped(contents, place, files, cli, model, tmp_path):
    command = ("predict", files(contents), "--model", model, "-o", tmp_path / "out.jsonl")
    assert cli(*command).code == 1
    result = cli(*command, "--on-error", "skip")
    assert (result.code, place in result.err) == (3, True)
    assert [document.text for document in read(tmp_path / "out.jsonl")] == ["rash", "cough"]


@on_linux
@pytest.mark.parametrize(
    ("ending", "words"), [("| head -c 1", "pipe was closed"), ("> /dev/full", "No space")]
)
def test_a_closed_pipe_and_a_full_disk(ending, words, corpus):
    command = f'"{sys.executable}" -m disco_ner convert "{corpus}" {ending}'
    (line,) = subprocess.run(
        command, shell=True, capture_output=True, text=True, check=False
    ).stderr.splitlines()
    assert words in line


def test_a_batch_that_the_gpu_has_no_room_for_is_halved(recognizer, notes, monkeypatch):
    expected, decode = keys(recognizer.pipe(notes[:5])), NeuralTwoStage.decode

    def cramped(network, batch):
        if len(batch.sentences) > 2:
            raise torch.cuda.OutOfMemoryError
        return decode(network, batch)

    monkeypatch.setattr(NeuralTwoStage, "decode", cramped)
    assert keys(recognizer.pipe(notes[:5])) == expected
