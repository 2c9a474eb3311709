import socket
from dataclasses import replace

import pytest

from disco_ner import write
from tests.formats.exchange import BIOC, label_studio
from tests.samples import TINY

MARKER = "Zqxvarin"


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    def refuse(*_, **__):
        pytest.fail("a socket was opened")

    monkeypatch.setattr(socket.socket, "__init__", refuse)


def test_no_word_of_the_notes_is_in_a_log_or_a_card(notes, cli, tmp_path):
    marked = [replace(note, text=f"{note.text} {MARKER} is well.") for note in notes[:20]]
    write(marked, corpus := tmp_path / "notes.jsonl")
    settings, model = (f"--set={key}={value}" for key, value in TINY.items()), tmp_path / "model"
    results = [
        cli("train", corpus, "-o", model, *settings),
        cli("predict", corpus, "--model", model, "-o", tmp_path / "found.conll"),
        cli("predict", corpus, "-o", tmp_path / "found.csv"),
        cli("evaluate", corpus, "--model", model, "--errors", "--json"),
        cli("inspect", corpus),
    ]
    assert [result.code for result in results] == [0] * len(results)
    said = [result.out + result.err for result in results]
    said += [
        (model / name).read_text(encoding="utf-8") for name in ("README.md", "config.json", "curves.svg")
    ]
    assert MARKER.lower() not in "".join(said).lower()


@pytest.mark.parametrize(
    "contents",
    [
        {"a.txt": MARKER, "a.ann": f"T1\tD 0 99\t{MARKER}"},
        {"a.txt": MARKER, "a.ann": f"T1\tD 0 3\t{MARKER} b"},
        {"a.txt": MARKER, "a.ann": f"{MARKER} has a rash"},
        {"a.txt": MARKER, "a.ann": f"T1\tD {MARKER}\t{MARKER}"},
        {"a.txt": MARKER, "a.pipe": f"a.txt||D||C1||{MARKER}||3"},
        {"a.jsonl": f'{{"text": "{MARKER}'},
        {"a.jsonl": f'{{"text": ["{MARKER}"]}}'},
        {"a.jsonl": f'{{"text": "a", "entities": [{{"label": "D", "fragments": "{MARKER}"}}]}}'},
        {"a.csv": f'id,text\n1,"{MARKER}'},
        {"a.csv": f"id,text\n1,{MARKER},{MARKER}"},
        {"a.csv": f"1,{MARKER} has a rash.\n2,{MARKER} has none.\n"},
        {"a.conll": f"rash\tB-D\n{MARKER}\t{MARKER}\n"},
        {"a.xml": BIOC.replace("Café", f"&{MARKER};")},
        {"a.xml": BIOC.replace('"23"', f'"{MARKER}"')},
        {"a.json": label_studio().replace('"start": 0', f'"start": "{MARKER}"')},
    ],
)
def test_nor_in_an_error_or_a_warning(contents, files, cli):
    said = cli("convert", files(contents)).err
    assert said
    assert MARKER.lower() not in said.lower()
