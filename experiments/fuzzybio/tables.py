"""The study's Tables 2 to 4, pooled over the recorded folds, beside the paper's."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from disco_ner.evaluation.counts import Counts, Share
from disco_ner.evaluation.lenient import KINDS
from experiments.records import recorded

ROWS = {
    "biohd": "BIOHD",
    "fuzzybio": "FuzzyBIO",
    "two-stage": "Two-stage",
    "two-stage-lenient": "Two-stage, lenient threshold",
}
_SOURCES = {"all": "Here", "biohd": "Here, read back from BIOHD tags"}

# For each corpus, Table 2. Then for BIOHD and FuzzyBIO: Table 3's P, R, F1 and recalls, and Table 4's
# recalls.
_SIZES = {"cadec": (5360, 100, 828), "psytar": (4508, 225, 70), "share": (16261, 909, 286)}
_EXTRACTION = {
    "cadec": ((63.6, 55.5, 58.6, 42.0, 55.4, 64.6), (61.2, 58.4, 59.6, 43.1, 58.9, 65.2)),
    "psytar": ((75.1, 79.7, 77.1, 87.4, 83.8, 79.5), (74.7, 78.0, 76.2, 84.9, 84.4, 87.5)),
    "share": ((28.6, 34.5, 31.2, 35.6, 52.8, 69.1), (27.6, 35.2, 30.9, 36.2, 55.2, 76.6)),
}
_END_TO_END = {
    "cadec": ((23.9, 35.9, 21.2), (24.3, 20.4, 22.5)),
    "psytar": ((43.6, 26.1, 10.6), (42.8, 25.0, 7.5)),
    "share": ((21.7, 25.8, 26.5), (22.1, 4.8, 32.2)),
}

Rows = Iterator[list[object]]


def task_of(corpus: str) -> str:
    return f"{corpus}-fuzzybio"


def sizes(corpus: str, results: Path) -> Rows:
    yield ["Mentions", *(kind.title() for kind in KINDS)]
    for source, counts in recorded(task_of(corpus), "sizes", results).items():
        yield [_SOURCES[source], *(f"{counts[kind]:,}" for kind in KINDS)]
    if published := _SIZES.get(corpus.partition("+")[0]):
        yield ["The paper", *(f"{size:,}" for size in published)]


def extraction(corpus: str, results: Path) -> Rows:
    yield ["Model", "Folds", "Token P", "Token R", "Token F1", *(kind.title() for kind in KINDS)]
    yield from _measured(corpus, results, "extraction")
    for scheme, figures in zip(ROWS.values(), _EXTRACTION.get(corpus.partition("+")[0], ()), strict=False):
        yield [f"{scheme}, in the paper", 10, *figures]


def end_to_end(corpus: str, results: Path) -> Rows:
    yield ["Model", "Folds", "P", "R", "F1", *(kind.title() for kind in KINDS)]
    yield from _measured(corpus, results, "end_to_end")
    for scheme, figures in zip(ROWS.values(), _END_TO_END.get(corpus.partition("+")[0], ()), strict=False):
        yield [f"{scheme}, in the paper", 10, "–", "–", "–", *figures]


TABLES: Mapping[int, Callable[[str, Path], Rows]] = {2: sizes, 3: extraction, 4: end_to_end}


def _measured(corpus: str, results: Path, part: str) -> Rows:
    for row, title in ROWS.items():
        folds: list[Any] = [
            fold[part] for fold in recorded(task_of(corpus), row, results).values() if part in fold
        ]
        if folds:
            counts = sum((Counts(*fold["counts"]) for fold in folds), Counts())
            shares = [sum((Share(*fold[kind]) for fold in folds), Share()) for kind in KINDS]
            figures = (f"{100 * value:.1f}" for value in (counts.precision, counts.recall, counts.f1))
            yield [title, len(folds), *figures, *(f"{100 * s.value:.1f}" if s.total else "–" for s in shares)]
