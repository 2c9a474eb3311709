"""The recorded results: a JSON file for each corpus and system."""

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from disco_ner.evaluation.counts import Counts

RESULTS = Path(__file__).with_name("results")


def recorded(task: str, system: str, results: Path = RESULTS) -> dict[str, Any]:
    file = results / task / f"{system}.json"
    return json.loads(file.read_bytes()) if file.exists() else {}


def record(task: str, system: str, key: object, result: Mapping[str, Any], results: Path = RESULTS) -> None:
    """Keep a result in its system's file, on a line of its own under its seed. Counts are [tp, fp, fn]."""
    entries = recorded(task, system, results) | {str(key): result}
    lines = ",\n".join(f' "{name}": {json.dumps(value)}' for name, value in sorted(entries.items()))
    (results / task).mkdir(parents=True, exist_ok=True)
    (results / task / f"{system}.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def figure(runs: Mapping[str, Any], row: str, measure: str = "f1", part: str = "test") -> str:
    """The mean over seeds, with their standard deviation."""
    values = [100 * getattr(Counts(*run[part][row]), measure) for run in runs.values() if part in run]
    if not values:
        return "–"
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")
