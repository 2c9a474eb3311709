"""The starter's held-out scores, for its card and the docs."""

from collections.abc import Iterator, Mapping, Sequence

from experiments.records import figure

_TITLES = {
    "chia": "Chia's conditions",
    "tac": "TAC's reactions",
    "invented": "Invented, model-labelled clinical sentences",
    "upper": "The same in upper case",
    "lower": "The same in lower case",
}


def rows(scores: Mapping[str, Mapping[str, Sequence[int]]]) -> Iterator[Sequence[object]]:
    yield "Text", "P", "R", "F1", "Disc. F1"
    for name, title in _TITLES.items():
        runs = {name: {"test": scores[name]}} if name in scores else {}
        measures = (figure(runs, "strict", measure) for measure in ("precision", "recall", "f1"))
        yield title, *measures, figure(runs, "discontinuous")
