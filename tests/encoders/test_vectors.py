import gzip
import struct

import pytest
import torch

from disco_ner import DiscoError
from disco_ner.core.sentence import Mention, Sentence
from disco_ner.encoders.vectors import load_vectors
from disco_ner.models.build import new_network
from disco_ner.settings.choosing import resolve

ROWS = {"the": [1, 0, 0], "pain": [0, 1, 0], "ache": [0, 2, 1], "throb": [0, 2, 1], "rare": [0, 0, 4]}
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS.items()).encode()
BINARY = b"5 3\n" + b"".join(
    word.encode() + b" " + struct.pack("<3f", *row) + b"\n" for word, row in ROWS.items()
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n")),
        ("word2vec.txt", b"5 3\n" + GLOVE),
        ("fasttext.vec", b"5 3\n" + GLOVE.replace(b"\n", b" \n")),
        ("pubmed.bin", BINARY),
        ("pubmed.bin.gz", gzip.compress(BINARY)),
    ],
)
def test_each_form_loads_up_to_the_cap_plus_the_training_words(name, content, files):
    vectors = load_vectors(files({name: content}) / name, 2, ["Rare"])
    assert dict(zip(vectors.words, vectors.table.tolist(), strict=True)) == {
        w: ROWS[w] for w in ("the", "pain", "rare")
    }


@pytest.mark.parametrize(
    "content", [b"", b"Just some prose.\nMore prose.\n", BINARY[:40], b"a 1 2\nb 1 2 3\n"]
)
def test_a_file_that_is_not_vectors_is_refused(content, files):
    with pytest.raises(DiscoError, match=r"v\.bin"):
        load_vectors(files({"v.bin": content}) / "v.bin", 10, [])


def test_a_word_first_seen_at_prediction_gets_its_vector(files):
    settings = resolve("paper", {"vectors": files({"v.txt": GLOVE}) / "v.txt"})
    network = new_network(settings, [Sentence(("the", "pain"), (Mention(((1, 2),), "D"),))]).eval()

    def state(word):
        batch = network.collate([Sentence((word,))], gold=False)
        return network.encoder.words(batch.inputs, batch.packing)

    assert (network.settings.encoder.embedding_dim, network.settings.encoder.vectors) == (3, "v.txt")
    assert torch.equal(state("Ache"), state("throb"))
    assert not torch.equal(state("ache"), state("unheard"))
