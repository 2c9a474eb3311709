"""The held-out sets that the starter is scored on."""

import subprocess
from dataclasses import astuple, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from disco_ner import Document, Recognizer, evaluate, read, write
from experiments.notes import corpus
from experiments.starter.variations import recased, wrapped
from experiments.trial import counts_of

PEERS = Path(__file__).parents[1] / "peers.py"


def held_out(downloads: Path, part: str) -> dict[str, list[Document]]:
    """The sets of `dev` or `test`, by name."""
    sources = corpus.load(downloads, part)
    real = corpus.real(downloads, part)
    sets = {
        "negex": sources["negex"],
        "all": real,
        "upper": [recased(document, str.upper) for document in real],
        "lower": [recased(document, str.lower) for document in real],
        "wrapped": [wrapped(document, 70) for document in real],
    }
    return sets | {name: documents for name, documents in sources.items() if name == "invented"}


def scores(model: Recognizer, sets: dict[str, list[Document]]) -> dict[str, dict[str, list[int]]]:
    return {name: counts_of(evaluate(gold, model.pipe(gold))) for name, gold in sets.items()}


def attribute_scores(
    model: Recognizer, sets: dict[str, list[Document]], peers: Path | None
) -> dict[str, dict[str, list[int]]]:
    """The counts of each value on the gold mentions. `peers` is a Python that has medspaCy."""
    assert model.qualifier
    found = {}
    for name, gold in sets.items():
        found[f"ours {name}"] = _by_value(gold, list(model.qualifier.pipe(map(_without_attributes, gold))))
        if peers:
            with TemporaryDirectory() as folder:
                write(gold, given := Path(folder, "gold.jsonl"))
                subprocess.run(
                    [peers, PEERS, "qualify", given, out := Path(folder, "found.jsonl")], check=True
                )
                found[f"medspacy {name}"] = _by_value(gold, list(read(out)))
    return found


def _without_attributes(document: Document) -> Document:
    return replace(document, entities=[replace(entity, attributes={}) for entity in document.entities])


def _by_value(gold: list[Document], found: list[Document]) -> dict[str, list[int]]:
    scores = evaluate(gold, found).attributes
    assert scores
    return {value: list(astuple(own)) for values in scores.values.values() for value, own in values.items()}
