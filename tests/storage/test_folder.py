import json
import shutil

import pytest

from disco_ner import DiscoError, Linker, Recognizer
from tests.samples import DATA


def test_the_card_warns_of_the_vocabulary_and_quotes_no_text(model):
    card = (model / "README.md").read_text()
    assert "holds words of the training text" in card
    assert "tongue" not in card + (model / "config.json").read_text()


@pytest.mark.parametrize("name", ["config.json", "vocabulary.json", "model.safetensors"])
def test_a_damaged_model_is_a_clear_error(name, model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "model")
    (copy / name).write_bytes((copy / name).read_bytes()[:50])
    with pytest.raises(DiscoError, match="not a whole disco-ner model"):
        Recognizer.from_pretrained(copy)


def test_a_newer_format_asks_for_an_upgrade(model, tmp_path):
    config = shutil.copytree(model, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(DiscoError, match="Upgrade"):
        Recognizer.from_pretrained(config.parent)


@pytest.mark.parametrize("name", ["linker.json", "names.json", "linker.safetensors"])
def test_a_damaged_or_newer_linker_is_a_clear_error(name, tmp_path):
    shutil.unpack_archive(DATA / "format-1" / "linker.zip", copy := tmp_path / "linker")
    (copy / name).write_bytes((copy / name).read_bytes()[:20])
    with pytest.raises(DiscoError, match="not a whole disco-ner linker"):
        Linker.from_pretrained(copy)
    (copy / "linker.json").write_text('{"format_version": 99}')
    with pytest.raises(DiscoError, match="Upgrade"):
        Linker.from_pretrained(copy)


def test_saving_replaces_a_model_and_nothing_else(recognizer, model, files, tmp_path):
    with pytest.raises(DiscoError, match="not a disco-ner model"):
        recognizer.save_pretrained(files({"README.md": "mine"}))
    copy = shutil.copytree(model, tmp_path / "model")
    (copy / "notes.txt").write_text("mine")
    recognizer.save_pretrained(copy)
    assert (copy / "notes.txt").read_text() == "mine"
