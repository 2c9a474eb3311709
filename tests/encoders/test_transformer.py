import os
import shutil
import socket
import sys

import pytest
import torch

from disco_ner import DiscoError, Recognizer, evaluate, train
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.encoders.quantizing import quantized
from disco_ner.models.build import new_network
from disco_ner.settings.choosing import resolve
from tests.samples import tiny

TRAINING = [Sentence(("pain",), (Mention(((0, 1),), "D"),))]


def test_a_sentence_beyond_the_encoders_limit_is_windowed_with_no_word_lost(encoder):
    network = new_network(resolve("accurate", {"transformer": encoder}), TRAINING).eval()
    words = ("pain", "knee", "xyz", "\u200b", "\ud800") * 12
    batch = network.collate([Sentence(words), Sentence(("hip",))], gold=False)
    ids, tokenizer = batch.inputs["ids"], network.encoder.words._tokenizer
    assert ids.shape[1] == 16
    assert [tokenizer.id_to_token(int(piece)) for piece in ids[-1, :3]] == ["[CLS]", "hip", "[SEP]"]
    pieces = [tokenizer.id_to_token(piece) for piece in ids.flatten()[batch.inputs["pieces"]].tolist()]
    assert pieces == ["pain", "knee", "x", "##y", "##z", "[UNK]", "[UNK]"] * 12 + ["hip"]
    assert network.encoder.words(batch.inputs, batch.packing).shape == (61, 32)


def test_short_sentences_are_read_apart_from_long_ones_with_the_same_result(encoder):
    network = new_network(resolve("accurate", {"transformer": encoder}), TRAINING).eval()
    sentences = [Sentence(("hip",)), Sentence(("knee", "pain") * 7), Sentence(("hip", "pain"))] * 4

    def states(some):
        batch = network.collate(some, gold=False)
        return network.encoder.words(batch.inputs, batch.packing)

    alone, shapes = torch.cat([states([sentence]) for sentence in sentences]), []
    network.encoder.words.transformer.register_forward_hook(
        lambda _, __, out: shapes.append(out[0].shape[:2])
    )
    torch.testing.assert_close(states(sentences), alone)
    assert shapes == [(8, 4), (4, 16)]


def test_the_pretrained_weights_are_the_start(encoder):
    from safetensors.torch import load_file

    transformer = new_network(
        resolve("accurate", {"transformer": encoder}), TRAINING
    ).encoder.words.transformer
    stored = load_file(encoder / "model.safetensors")["embeddings.word_embeddings.weight"]
    assert torch.equal(transformer.embeddings.word_embeddings.weight, stored)


def test_an_accurate_model_learns_and_then_needs_neither_its_encoder_nor_a_network(
    encoder, notes, tmp_path, monkeypatch
):
    folder = shutil.copytree(encoder, tmp_path / "private" / "encoder")
    settings = tiny("accurate", transformer=folder, transformer_learning_rate=0.003, epochs=12)
    train(notes[:120], preset="accurate", settings=settings).save_pretrained(tmp_path / "model")
    shutil.rmtree(folder)
    monkeypatch.setattr(socket.socket, "connect", None)
    assert (
        evaluate(notes[120:], Recognizer.from_pretrained(tmp_path / "model").pipe(notes[120:])).strict.f1
        > 0.8
    )
    assert not any(b"private" in file.read_bytes() for file in (tmp_path / "model").iterdir())


def test_a_folder_that_is_no_encoder_is_a_clear_error(encoder, tmp_path):
    with pytest.raises(DiscoError, match="Cannot load the encoder"):
        new_network(resolve("accurate", {"transformer": tmp_path}), TRAINING)


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(DiscoError, match=r"pip install .*\[transformers\]"):
        new_network(resolve("accurate"), TRAINING)


def test_a_cased_encoder_with_only_a_bin_file_and_a_vocabulary(encoder, tmp_path, monkeypatch):
    import transformers

    from disco_ner.encoders.transformer import TransformerEncoder
    from disco_ner.settings.encoders import TransformerSettings

    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    model = transformers.AutoModel.from_pretrained(encoder)
    model.config.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nall\nALL\na\n")
    start = TransformerEncoder.start(settings := TransformerSettings(transformer=str(tmp_path)))
    inputs = TransformerEncoder(settings, start.tables).collate([Sentence(("all", "ALL"))])
    assert inputs["ids"].tolist() == [[2, 5, 6, 3]]
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"


def test_int8_keeps_its_precision_beside_an_outlying_feature():
    torch.manual_seed(0)
    layers, inputs = torch.nn.Sequential(torch.nn.Linear(64, 8)), torch.randn(2, 5, 64)
    inputs[..., 3] = 500
    with torch.no_grad():
        assert 0 < (quantized(layers)(inputs) - layers(inputs)).abs().max() < 0.05
