import re

import pytest

from disco_ner import read


@pytest.mark.parametrize(
    ("folder", "files", "mention"),
    [
        ("tac2017adr", "*.xml", rb"<Mention "),
        ("chia", "*.ann", rb"(?m)^T"),
        ("maccrobat", "*.ann", rb"(?m)^T"),
    ],
)
def test_every_mention_is_read_or_reported(folder, files, mention, corpora, logged):
    written = sum(len(re.findall(mention, file.read_bytes())) for file in (corpora / folder).rglob(files))
    found = sum(len(document.entities) for document in read(corpora / folder))
    merged = re.search(r"repeated annotations, merged: ([\d,]+)", logged.text)
    assert written > 25_000
    assert found + (int(merged[1].replace(",", "")) if merged else 0) == written
