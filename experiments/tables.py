"""Fill the tables in the docs from experiments/results: `python -m experiments.tables`."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from disco_ner.evaluation.counts import Counts

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "experiments" / "results"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_SLOT = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

Rows = Iterable[Sequence[object]]


def seeds(task: str, system: str, results: Path = RESULTS) -> list[dict[str, Any]]:
    file = results / task / f"{system}.json"
    return list(json.loads(file.read_bytes()).values()) if file.exists() else []


def figure(runs: Sequence[dict[str, Any]], row: str, measure: str = "f1", part: str = "test") -> str:
    """The mean over seeds, with their standard deviation."""
    values = [100 * getattr(Counts(*run[part][row]), measure) for run in runs if part in run]
    if not values:
        return "–"
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def markdown(rows: Rows) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *body))


def _headline() -> Rows:
    yield "Corpus", "Preset", "All", "Discontinuous"
    runs = seeds("cadec", "paper")
    yield "CADEC", "`paper`", figure(runs, "strict"), figure(runs, "discontinuous")


def _paper() -> Rows:
    rows = ("strict", "relaxed", "discontinuous", "overlapping", "discontinuous_sentences")
    yield "Corpus", "Seeds", "Strict", "Relaxed", "Discontinuous", "Overlapping", "Disc. sentences"
    for task, title in (("cadec", "CADEC, ADR"), ("tac", "TAC, 6 labels"), ("chia", "Chia, 15 labels")):
        runs = seeds(task, "paper")
        yield title, len(runs), *(figure(runs, row) for row in rows)


TABLES: dict[str, Callable[[], Rows]] = {"headline": _headline, "paper": _paper}


def filled(page: str) -> str:
    return _SLOT.sub(lambda slot: slot[1] + markdown(TABLES[slot[2]]()) + slot[3], page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
