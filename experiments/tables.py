"""Fill the tables in the docs from experiments/results: `python -m experiments.tables`."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from disco_ner.display.reports import markdown
from experiments.records import figure, recorded

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_SLOT = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

Rows = Iterable[Sequence[object]]


def _headline() -> Rows:
    yield "Corpus", "Preset", "All", "Discontinuous"
    runs = recorded("cadec", "paper")
    yield "CADEC", "`paper`", figure(runs, "strict"), figure(runs, "discontinuous")


def _paper() -> Rows:
    rows = ("strict", "relaxed", "discontinuous", "overlapping", "discontinuous_sentences")
    yield "Corpus", "Seeds", "Strict", "Relaxed", "Discontinuous", "Overlapping", "Disc. sentences"
    for task, title in (("cadec", "CADEC, ADR"), ("tac", "TAC, 6 labels"), ("chia", "Chia, 15 labels")):
        runs = recorded(task, "paper")
        yield title, len(runs), *(figure(runs, row) for row in rows)


TABLES: dict[str, Callable[[], Rows]] = {"headline": _headline, "paper": _paper}


def filled(page: str) -> str:
    return _SLOT.sub(lambda slot: slot[1] + markdown(TABLES[slot[2]]()) + slot[3], page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
