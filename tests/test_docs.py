import re
import shlex
import shutil
from dataclasses import replace

import pytest
import typer

from disco_ner import read, write
from disco_ner.cli.app import app
from experiments.tables import PAGES, filled
from tests.samples import blocks


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_those_of_the_recorded_results_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert filled(text) == text, "run python -m experiments.tables"
    assert all((page.parent / link).exists() for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text))


@pytest.fixture
def workplace(notes, tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    for name, part in (("train", notes[:10]), ("dev", notes[10:13]), ("test", notes[13:16])):
        write(part, f"parts/{name}.jsonl")
    (tmp_path / "terms.tsv").write_text("1\thip pain\n")
    write((replace(note, id=f"{number}_a") for number, note in enumerate(notes[:10])), "notes")
    write(notes[10:12], "new-notes")
    write(notes[12:20], "our-notes")


def test_the_api_example_runs(workplace, notes):
    exec(blocks("docs/api.md", "python")[0], {})
    assert [document.id for document in read("found.jsonl")] == [note.id for note in notes[13:16]]


@pytest.mark.parametrize("page", ["README.md", "docs/training.md"])
def test_the_commands_run(page, workplace, cli):
    shutil.rmtree("parts")
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("disco-ner")]
    assert commands
    for command in commands:
        result = cli(*command, *["--set=epochs=1"] * (command[0] == "train"))
        assert result.code == 0, result.err


def test_every_command_in_the_docs_has_real_flags():
    known = typer.main.get_command(app).commands
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    for words in (shlex.split(line, comments=True) for line in lines if line.startswith("disco-ner")):
        flags = {flag for parameter in known[words[1]].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= flags
