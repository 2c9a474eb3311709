import io
import logging
import sys
from pathlib import Path
from string import ascii_lowercase
from types import SimpleNamespace

import pytest
from hypothesis import settings

import disco_ner
from disco_ner.cli.app import main
from disco_ner.text.tokens import words_of
from tests.invented import invented_notes
from tests.samples import TINY

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and the workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """Tiny models gain nothing from threads, and lose much on a busy machine."""
    import torch

    torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISCO_NER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def starter():
    return disco_ner.Recognizer.from_pretrained(device="cpu")


@pytest.fixture(scope="session")
def icd():
    return disco_ner.Linker.from_terminology("icd10cm")


@pytest.fixture(scope="session")
def corpora():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def notes():
    return invented_notes(150)


@pytest.fixture(scope="session")
def recognizer(notes):
    return disco_ner.train(notes, settings={**TINY, "epochs": 14}, device="cpu")


@pytest.fixture(scope="session")
def model(recognizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    recognizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def encoder(notes, tmp_path_factory):
    """A folder with a tiny untrained BERT, which takes 16 pieces at a time."""
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    words = {word for note in notes for word in words_of(note.text.lower()) if len(word) < 9}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(words | set(ascii_lowercase + "7"))]
    pieces += [f"##{letter}" for letter in ascii_lowercase]
    tokenizer = tokenizers.BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)})
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    configuration = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=18, **sizes)
    folder = tmp_path_factory.mktemp("encoders") / "tiny-bert"
    transformers.set_seed(0)
    transformers.BertModel(configuration).save_pretrained(folder)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer, unk_token="[UNK]")
    wrapped.save_pretrained(folder)
    return folder


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "disco_ner")
    return caplog


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, stdin=b""):
        capsys.readouterr()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code, out=out, err=err)

    return run


@pytest.fixture
def files(tmp_path):
    """Write a mapping of names to text or bytes as a folder."""

    def make(contents, name="corpus"):
        for path, content in contents.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return make
