"""A model as the bytes of its files, for frameworks that store it or send it to their workers."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from disco_ner.recognizer import Recognizer
from disco_ner.storage.location import CONFIG, JUDGE, PRECEDENTS, TABLES, WEIGHTS

_FILES = (CONFIG, TABLES, WEIGHTS, JUDGE, PRECEDENTS)


def packed(recognizer: Recognizer) -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        recognizer.save_pretrained(folder)
        return {name: Path(folder, name).read_bytes() for name in _FILES if Path(folder, name).exists()}


def unpacked(files: Mapping[str, bytes], device: str) -> Recognizer:
    with TemporaryDirectory() as folder:
        for name in files.keys() & _FILES:
            Path(folder, name).write_bytes(files[name])
        return Recognizer.from_pretrained(folder, device=device)
