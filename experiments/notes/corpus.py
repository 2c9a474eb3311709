"""The corpus as documents: our labels joined to the downloaded texts, and the invented notes."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from disco_ner import DiscoError, Document, Entity, read
from experiments.notes.sources import SOURCES

HERE = Path(__file__).parent
PARTS = ("train", "dev", "test")


def invented(part: str) -> list[Document]:
    """Those of `dev` are of kinds of note that `train` leaves out. `test` has none.

    Those of `attributes` are passages that teach only the attributes.
    """
    return list(read(folder)) if (folder := HERE / "invented" / part).is_dir() else []


def load(downloads: Path, part: str) -> dict[str, list[Document]]:
    """A part's documents, by source."""
    found = {}
    for file in sorted((HERE / "labels" / part).glob("*.jsonl")):
        texts = SOURCES[file.stem].read(downloads)
        found[file.stem] = [_labelled(json.loads(line), texts) for line in file.read_bytes().splitlines()]
    return found | ({"invented": notes} if (notes := invented(part)) else {})


def documents(downloads: Path, part: str) -> list[Document]:
    return [document for source in load(downloads, part).values() for document in source]


def real(downloads: Path, part: str) -> list[Document]:
    return [note for name, notes in load(downloads, part).items() if name != "invented" for note in notes]


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _labelled(record: dict[str, Any], texts: dict[str, str]) -> Document:
    """`lower` lists the ranges that a source put in capitals only to mark them."""
    source, _, id = record["id"].partition("/")
    text = texts.get(id, "")
    for start, end in record.get("lower", ()):
        text = text[:start] + text[start:end].lower() + text[end:]
    if digest(text) != record["sha256"]:
        raise DiscoError(
            f"The text of {record['id']} is missing, or is not the one that was labelled. Download "
            f"{SOURCES[source].address} again, with its line ends unchanged."
        )
    return Document(record["id"], text, [Entity(**entity) for entity in record["entities"]])
