"""The starter's held-out scores, for its card and the docs."""

from collections.abc import Iterator, Mapping, Sequence

from experiments.records import figure

_TITLES = {
    "negex": "Real hospital sentences",
    "all": "All test notes",
    "upper": "The same in upper case",
    "lower": "The same in lower case",
    "wrapped": "The same wrapped at 70 columns",
    "invented": "Invented notes of kinds that training lacks",
}


def rows(scores: Mapping[str, Mapping[str, Sequence[int]]]) -> Iterator[Sequence[object]]:
    yield "Text", "Mentions", "Precision", "Recall", "F1", "Discontinuous F1"
    for name, title in _TITLES.items():
        if name in scores:
            runs, (found, _, missed) = {name: {"test": scores[name]}}, scores[name]["strict"]
            measures = (figure(runs, "strict", measure) for measure in ("precision", "recall", "f1"))
            yield title, f"{found + missed:,}", *measures, figure(runs, "discontinuous")
