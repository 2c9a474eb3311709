"""Wang & Lu's Table 2, and Table 3 for a corpus with several labels: their systems and their layout."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.records import figure, recorded
from experiments.trial import System


@dataclass(frozen=True)
class Row:
    """`published` is the paper's F1 on ShARe in Tables 2 and 3, where the table has the row."""

    title: str
    system: System
    published: Mapping[int, float | None]
    part: str = "test"


_SPLIT_GRAPH = System("feature-graph", {"graph": "split"})
ROWS = (
    Row("Features: CRF (enough)", System("feature-crf"), {2: 47.0, 3: 44.6}),
    Row("Features: CRF (all)", System("feature-crf"), {2: 22.7}, "test, all"),
    Row("Features: shared graph (enough)", System("feature-graph"), {2: 52.7, 3: 48.2}),
    Row("Features: shared graph (all)", System("feature-graph"), {2: 52.8}, "test, all"),
    Row("Features: split graph (enough)", _SPLIT_GRAPH, {2: None}),
    Row("Features: split graph (all)", _SPLIT_GRAPH, {2: None}, "test, all"),
    Row("Features: two-stage", System("feature-two-stage"), {2: 53.7}),
    Row("Neural: CRF (enough)", System("neural-crf"), {2: 48.4, 3: 46.3}),
    Row("Neural: CRF (all)", System("neural-crf"), {2: 24.5}, "test, all"),
    Row("Neural: two-stage", System("paper"), {2: 56.1, 3: 52.2}),
    Row("Neural: two-stage, separate encoders", System("paper", {"shared_encoder": False}), {2: 54.0}),
)


def trials(table: int, changes: Mapping[str, Any], seeds: Sequence[int]) -> list[tuple[System, int]]:
    """The feature models have no seed to vary."""
    systems = {row.system.name: row.system.changed(changes) for row in ROWS if table in row.published}
    return [
        (system, seed)
        for system in systems.values()
        for seed in (seeds[:1] if system.preset.startswith("feature") else seeds)
    ]


def table_rows(task: str, table: int, changes: Mapping[str, Any], results: Path) -> Iterator[list[object]]:
    yield ["Model", "Runs", "P", "R", "F1", "Disc. F1", "The paper's F1, on ShARe"]
    for row in (row for row in ROWS if table in row.published):
        runs = recorded(task, row.system.changed(changes).name, results)
        cells = [figure(runs, "strict", measure, row.part) for measure in ("precision", "recall", "f1")]
        merged = figure(runs, "discontinuous", part=row.part)
        yield [row.title, len(runs), *cells, merged, row.published[table] or "–"]
