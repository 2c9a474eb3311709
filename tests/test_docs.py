import ast
import re
import shlex
import shutil
import tomllib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import typer

from disco_ner import Recognizer, read, write
from disco_ner.cli.app import app
from disco_ner.review.note import Edit
from disco_ner.review.session import Session
from disco_ner.review.store import Store
from experiments.tables import PAGES, ROOT, filled
from tests.samples import blocks


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_those_of_the_recorded_results_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert filled(text) == text, "run python -m experiments.tables"
    assert all((page.parent / link).exists() for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_lead_to_one(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8")):
        target = (page.parent / file if file else page).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.+)", target, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def _defined(body):
    """The classes, functions and variables of a module or class, with those of its classes."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from (f"{node.name}.{member}" for member in _defined(node.body))
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            yield from map(ast.unparse, node.targets if isinstance(node, ast.Assign) else [node.target])


def _names_in(file):
    return set(_defined(ast.parse(file.read_bytes()).body))


@pytest.mark.parametrize("page", ["papers.md", "architecture.md"])
def test_the_files_and_names_that_a_page_points_to_exist(page):
    text, package = (ROOT / "docs" / page).read_text(encoding="utf-8"), ROOT / "disco_ner"
    places = re.findall(r"`([\w/-]+(?:/|\.(?:py|md|json|toml)))(?::([\w.]+))?`", text)
    assert places
    for path, name in places:
        file = package / path if (package / path).exists() else ROOT / path
        assert file.exists()
        assert not name or name in _names_in(file)
    classes = set(re.findall(r"`([A-Z]\w+)`", text))
    assert not classes.difference(*map(_names_in, package.rglob("*.py")))


def test_the_architecture_page_has_the_layers_that_are_enforced():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = text.partition("| Layer |")[2].partition("\n\n")[0]
    shown = [re.findall(r"`(\w+)", row.split("|")[1]) for row in table.splitlines()[2:]]
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
    assert shown == [layer.split(" | ") for layer in tools["importlinter"]["contracts"][0]["layers"]]


def _accept_all(notes, output):
    """What pressing Enter on each note does. tests/review drives the page itself."""
    documents = list(read(notes))
    with closing(Store(Path(output))) as store:
        session = Session(documents, store, Recognizer.from_pretrained(), None, [])
        for number in range(len(documents)):
            session.edit(number, Edit(kind="accept", revision=0))


def _shell(script, cli):
    """What a script of `cat` and `disco-ner` commands prints."""
    printed, lines = "", iter(script.splitlines(keepends=True))
    for line in lines:
        match shlex.split(line, comments=True):
            case ["cat", ">", name, "<<END"]:
                Path(name).write_bytes("".join(iter(lines.__next__, "END\n")).encode())
            case ["pip", *_]:
                pass
            case ["disco-ner", "review", notes, *_, output]:
                _accept_all(notes, output)
            case ["disco-ner", *arguments]:
                result = cli(*arguments)
                assert result.code == 0, result.err
                printed += result.out
            case _:
                pytest.fail(f"This test cannot run: {line}")
    return printed


def _without_scores(output):
    return re.sub(r"\b[01]\.\d+| +$", "", output, flags=re.MULTILINE).strip()


@pytest.mark.parametrize(
    ("page", "until"), [("docs/tutorial.md", "## Where"), ("README.md", "It finds each")]
)
def test_the_examples_print_what_they_show(page, until, cli, capsys, tmp_path, monkeypatch):
    """A block of text shows the output of the block before it, as on a terminal."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "160")
    for module in ("model_commands", "problem_commands"):
        monkeypatch.setattr(f"disco_ner.cli.{module}.is_for_the_eye", lambda output, format: output is None)
    text, printed, compared = (ROOT / page).read_text(encoding="utf-8").partition(until)[0], "", 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "sh":
            printed = _shell(block, cli)
        elif language == "python":
            exec(block, {})
            printed = capsys.readouterr().out
        else:
            assert _without_scores(printed) == _without_scores(block)
            compared += 1
    assert compared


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
    for command in (command for command in commands if command[0] != "review"):
        result = cli(*command, *["--set=epochs=1"] * (command[0] == "train"))
        assert result.code == 0, result.err


def test_every_command_in_the_docs_has_real_flags():
    known = typer.main.get_command(app).commands
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    for words in (shlex.split(line, comments=True) for line in lines if line.startswith("disco-ner")):
        flags = {flag for parameter in known[words[1]].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= flags
