"""The held-out sets that the starter is scored on."""

from pathlib import Path

from disco_ner import Document, Recognizer, evaluate
from experiments.notes import corpus
from experiments.starter.variations import recased, wrapped
from experiments.trial import counts_of


def held_out(downloads: Path, part: str) -> dict[str, list[Document]]:
    """The sets of `dev` or `test`, by name."""
    sources = corpus.load(downloads, part)
    real = [document for name, documents in sources.items() if name != "invented" for document in documents]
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
