"""What each format version stored must open, and mean the same, in every later release.

The files in tests/data/format-* are tiny models of invented notes. They are never made again: a change
to tokens, features or weights that fails here needs a migration.
"""

import json
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open

from disco_ner import DiscoError, Linker, Recognizer, read, train, write
from disco_ner.settings import flat
from disco_ner.training.checkpoint import is_of_first_release
from tests.samples import DATA, keys

STORED = DATA / "format-1"


@pytest.mark.parametrize(
    "folder", sorted(f.parent for f in DATA.glob("format-*/*/config.json")), ids=lambda f: f.name
)
def test_a_stored_model_predicts_as_it_did(folder):
    if folder.name == "accurate":
        pytest.importorskip("transformers")
    expected = list(read(folder / "expected.jsonl"))
    found = list(Recognizer.from_pretrained(folder, device="cpu").pipe(expected))
    assert keys(found) == keys(expected)
    assert [e.attributes for d in found for e in d.entities] == [
        e.attributes for d in expected for e in d.entities
    ]
    scores, stored = ([e.score or 0 for d in side for e in d.entities] for side in (found, expected))
    assert scores == pytest.approx(stored, abs=2e-3)


@pytest.mark.parametrize("name", ["linker", "biosyn"])
def test_a_stored_linker_links_as_it_did(name, tmp_path):
    if name == "biosyn":
        pytest.importorskip("transformers")
    shutil.unpack_archive(STORED / f"{name}.zip", tmp_path)
    linker = Linker.from_pretrained(tmp_path, device="cpu", top_k=2)
    for mention, concepts in json.loads((tmp_path / "expected.json").read_bytes()).items():
        assert linker.link(mention) == [c | {"score": pytest.approx(c["score"], abs=2e-3)} for c in concepts]


def test_stored_jsonl_keeps_every_field(tmp_path):
    write(read(STORED / "fields.jsonl"), tmp_path / "again.jsonl")
    files = (tmp_path / "again.jsonl", STORED / "fields.jsonl")
    again, stored = ([json.loads(line) for line in file.read_bytes().splitlines()] for file in files)
    assert again == stored


def test_a_stored_checkpoint_resumes(tmp_path, logged):
    notes, checkpoint = list(read(STORED / "notes.jsonl")), shutil.copy(STORED / "fast.checkpoint", tmp_path)
    with safe_open(checkpoint, "pt") as file:
        stored = flat.composed(json.loads(file.metadata()["run"])["settings"])
    settings = {name: flat.flattened(stored)[name] for name in flat.read_by(stored)}
    for epochs in (2, 3):
        resumed = train(
            notes[:10], notes[10:], settings=settings | {"epochs": epochs}, checkpoint=checkpoint, resume=True
        )
        assert f"Resuming after epoch {epochs - 1}" in logged.text
        assert len(resumed.history["epochs"]) == epochs
        assert is_of_first_release(Path(checkpoint))
    with pytest.raises(DiscoError, match="that version's folder"):
        train(notes, init="starter", checkpoint=checkpoint, resume=True)
