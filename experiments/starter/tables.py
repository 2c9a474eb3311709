"""The starter's held-out scores, for its card and the docs."""

from collections.abc import Iterator, Mapping, Sequence

from disco_ner.evaluation.counts import Counts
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


def attribute_rows(scores: Mapping[str, Mapping[str, Sequence[int]]]) -> Iterator[Sequence[object]]:
    """The last column is negation as people labelled it."""
    values = ("absent", "possible", "hypothetical", "other", "past")
    cells = [*(("all", value) for value in values), *[("by-people", "absent")] * ("ours by-people" in scores)]
    yield "", *(f"`{value}`" if part == "all" else "Negation, by people" for part, value in cells)
    for system, title in (("ours", "The starter"), ("medspacy", "medspaCy")):
        if f"{system} all" in scores:
            counts = [Counts(*scores[f"{system} {part}"][value]) for part, value in cells]
            yield f"{title}, F1", *(f"{100 * own.f1:.1f}" for own in counts)
            yield "Right / false / missed", *(f"{own.tp} / {own.fp} / {own.fn}" for own in counts)
