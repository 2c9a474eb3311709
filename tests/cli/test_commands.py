import json
import subprocess
import sys
from dataclasses import replace

import pytest

from disco_ner import read, write
from disco_ner.formats.catalogue import READERS, WRITERS
from tests.samples import TINY, keys

SETTINGS = [f"--set={key}={value}" for key, value in TINY.items()]


@pytest.fixture
def corpus(notes, tmp_path):
    write(notes[:30], tmp_path / "notes")
    return tmp_path / "notes"


def test_from_brat_notes_to_scores(cli, corpus, tmp_path):
    parts, model, vectors = tmp_path / "parts", tmp_path / "model", tmp_path / "vectors.bin"
    assert cli("split", corpus, "-o", parts).code == 0
    assert cli("embeddings", corpus, "-o", vectors, "--dimensions", 8).code == 0
    command = ["train", parts / "train.jsonl", "--dev", parts / "dev.jsonl", "-o", model, *SETTINGS]
    trained = cli(*command, "--set", f"vectors={vectors}")
    assert (trained.code, trained.out) == (0, "")
    assert "Epoch  2" in trained.err
    assert "Resuming after epoch 2" in cli(*command, "--set", f"vectors={vectors}", "--resume").err
    vectors.unlink()
    assert cli("predict", parts / "test.jsonl", "--model", model, "-o", tmp_path / "found.jsonl").code == 0
    scores = json.loads(cli("evaluate", parts / "test.jsonl", tmp_path / "found.jsonl", "--json").out)
    assert scores == json.loads(cli("evaluate", parts / "test.jsonl", "--model", model, "--json").out)
    for row in ("strict", "relaxed", "discontinuous", "overlapping"):
        assert set(scores[row]) == {"precision", "recall", "f1", "tp", "fp", "fn"}


def test_predict_gives_jsonl_in_a_pipe_and_a_picture_on_a_terminal(cli, model, monkeypatch):
    text = "The left atrium is mildly dilated."
    for stdin in (text, json.dumps({"text": text})):
        (entity,) = json.loads(cli("predict", "-", "--model", model, stdin=stdin.encode()).out)["entities"]
        assert entity["text"] == "left atrium dilated"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "·········" in cli("predict", "--text", text, "--model", model).out


def test_convert_keeps_listed_ids_and_renames_labels(cli, corpus, files):
    ids = files({"ids.txt": "\ufeffnote-002\r\n\r\nnote-001 \r\n"}) / "ids.txt"
    lines = cli("convert", corpus, "--ids", ids, "--labels", "Disorder=X").out.splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["note-001", "note-002"]
    assert {entity["label"] for line in lines for entity in json.loads(line)["entities"]} == {"X"}


def test_inputs_with_the_same_file_names_get_distinct_ids(cli, files):
    folders = [files({"a.txt": name}, name) for name in ("one", "two")]
    for inputs in (folders, [folder / "a.txt" for folder in folders]):
        assert len({json.loads(line)["id"] for line in cli("convert", *inputs).out.splitlines()}) == 2


def test_inspect_and_evaluate_print_tables(cli, corpus, notes):
    entities = sum(len(note.entities) for note in notes[:30])
    assert json.loads(cli("inspect", corpus, "--json").out)["labels"] == {"Disorder": entities}
    assert f"can express all {entities}" in cli("inspect", corpus).out
    assert f"strict 100.0 100.0 100.0 {entities} 0 0" in " ".join(cli("evaluate", corpus, corpus).out.split())


def test_split_groups_by_part_of_the_id(cli, corpus, notes, tmp_path):
    cli("split", corpus, "-o", tmp_path / "parts", "--group-by-id", r"note-(\d\d)")
    parts = [list(read(tmp_path / "parts" / f"{name}.jsonl")) for name in ("train", "dev", "test")]
    assert sorted(keys(d for part in parts for d in part)) == keys(notes[:30])
    assert sum(len({d.id[:7] for d in part}) for part in parts) == 4


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("convert nowhere", "no such file"),
        ("convert notes -o notes", "also an input"),
        ("convert notes -o notes/all.jsonl", "lies inside"),
        ("convert notes --labels Disorder=A,A=B", "two steps"),
        ("embeddings notes -o .", "is a folder"),
        ("convert notes -o out.pdf", "--to"),
        ("convert notes --to brat", "-o"),
        ("convert notes --encoding martian", "--encoding"),
        ("predict --text x --model notes", "no model here"),
        ("predict --model notes", "--text"),
        ("train notes -o model --preset best", "paper"),
        ("train notes -o model --config none.toml", "none.toml"),
        ("train notes -o model --set vectors=none.bin", "none.bin"),
        ("split notes -o parts --group-by patient", "patient"),
        ("split notes -o parts --group-by-id (", "regular expression"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_nothing_behind(arguments, said, cli, corpus, monkeypatch):
    monkeypatch.chdir(corpus.parent)
    result = cli(*arguments.split())
    assert (result.code, result.out, result.err.count("Error: ")) == (1, "", 1)
    assert said in result.err.partition("Error: ")[2]
    assert list(corpus.parent.iterdir()) == [corpus]


def test_a_shell_glob_gives_each_brat_note_once(cli, corpus):
    assert cli("convert", *sorted(corpus.iterdir())).out == cli("convert", corpus).out


@pytest.fixture
def strange(notes, tmp_path):
    """Notes in which some letters have changed, so that the model is unsure."""
    swapped = str.maketrans("ae", "ea")
    write(
        [replace(note, text=note.text.translate(swapped)) for note in notes[:30]], tmp_path / "strange.jsonl"
    )
    return tmp_path / "strange.jsonl"


def test_a_threshold_trades_recall_for_precision(cli, model, strange):
    def strict(*arguments):
        return json.loads(cli("evaluate", strange, "--model", model, "--json", *arguments).out)["strict"]

    low, own, high = strict("--threshold", 0), strict(), strict("--threshold", 0.99)
    assert low["recall"] >= own["recall"] > high["recall"]
    assert low["precision"] < own["precision"]
    lines = cli("predict", strange, "--model", model, "--threshold", 0.9).out.splitlines()
    assert min(entity["score"] for line in lines for entity in json.loads(line)["entities"]) >= 0.9


def test_errors_add_up_to_the_strict_row(cli, model, strange):
    arguments = ["evaluate", strange, "--model", model, "--errors", "--threshold", 0]
    report = json.loads(cli(*arguments, "--json").out)
    for side in ("fp", "fn"):
        assert sum(kind[side] for kind in report["errors"].values()) == report["strict"][side]
    assert len(report["mistakes"]) == report["strict"]["fp"] + report["strict"]["fn"] > 0
    assert "wrong merge" in cli(*arguments).out


def test_help_waits_for_no_large_library_and_lists_every_format(cli):
    script = "import sys, disco_ner.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "pydantic", "bs4", "torch", "tqdm"} & set(loaded)
    assert all(name in "".join(cli("convert", "--help").out.split()) for name in (*READERS, *WRITERS))


def test_inspect_never_imports_torch(files):
    script = (
        "import atexit, sys, disco_ner.cli.app as a; atexit.register(lambda: print(*sys.modules)); a.main()"
    )
    command = [sys.executable, "-c", script, "inspect", files({"a.txt": "Cough."}), "--set", "dropout=0.1"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert ("documents" in printed, "torch" in printed) == (True, False)
