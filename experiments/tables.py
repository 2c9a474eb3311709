"""Fill the tables in the docs from experiments/results: `python -m experiments.tables`."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from disco_ner.display.reports import markdown
from disco_ner.evaluation.counts import Share
from disco_ner.settings import flat
from disco_ner.settings.presets import PRESETS
from experiments import adapting, ensembles
from experiments.baselines import table_rows
from experiments.bench import tables as bench
from experiments.coding import tables as coding
from experiments.fuzzybio import tables as fuzzybio
from experiments.records import RESULTS, figure, recorded
from experiments.round_trips import SCHEMES
from experiments.starter import tables as starter
from experiments.trial import System

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

_SLOT = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

_CORPORA = {
    "cadec": "CADEC, ADR",
    "tac": "TAC, 6 labels",
    "chia-condition": "Chia, Condition",
    "chia": "Chia, 15 labels",
}
_FROM_SCRATCH = System("fast", from_scratch=True)
_SYSTEMS = {
    "paper": "`paper`",
    _FROM_SCRATCH.name: "`fast`, from scratch",
    "fast": "`fast`",
    "accurate": "`accurate`",
    System("accurate", init=Path("notes")).name: "`accurate`, notes first",
}
_ABLATIONS: dict[str, dict[str, object]] = {
    "the gap's words and length": {"gap_features": "false"},
    "training on predicted segments": {"predicted_segments": "false"},
    "candidates that see each other": {"neighbours": "false"},
    "shared openings and endings": {"shared_parts": "false"},
    "subwords and word shape": {"subwords": "false"},
    "word2vec and next-word guessing": {"own_vectors": "false", "language_model": 0},
    "weight averaging": {"averaging": 0},
    "more weight on discontinuous entities": {"discontinuous_weight": 1},
    "limits that follow the corpus": {"coverage": 0},
}

Rows = Iterable[Sequence[object]]


def _headline() -> Rows:
    yield "Corpus", "Preset", "All", "Discontinuous"
    for task, title in _CORPORA.items():
        for system, name in _SYSTEMS.items():
            if system != _FROM_SCRATCH.name and (runs := recorded(task, system)):
                yield title, name, figure(runs, "strict"), figure(runs, "discontinuous")


def _scores() -> Rows:
    rows = ("strict", "relaxed", "discontinuous", "overlapping", "discontinuous_sentences")
    yield "Corpus", "Preset", "Seeds", "Strict", "Relaxed", "Disc.", "Overlapping", "Disc. sentences", "ECE"
    for task, title in _CORPORA.items():
        for system, name in _SYSTEMS.items():
            if runs := recorded(task, system):
                errors = [run["calibration_error"] for run in runs.values() if "calibration_error" in run]
                error = f"{mean(errors):.3f}" if errors else "–"
                yield title, name, len(runs), *(figure(runs, row) for row in rows), error


def _linkers() -> Rows:
    parts = {"all": "All", "unseen": "Unseen", "ADR": "ADR", "unseen ADR": "Unseen ADR"}
    runs = recorded("cadec", "linkers")
    yield "Linker", *parts.values()
    for name, title in (("untrained", "Untrained"), ("biosyn", "BioSyn")):
        shares = [Share(*runs[name]["test"][part]) for part in parts]
        yield title, *(f"{100 * share.value:.1f}" for share in shares)
    yield "Mentions", *(f"{share.total:,}" for share in shares)


def _linker_speed() -> Rows:
    yield "Names", "To index", "To load", "Mentions a second", "Peak memory"
    for names, run in recorded("speed", "linker").items():
        seconds = (f"{run[key]} s" for key in ("seconds_to_index", "seconds_to_load"))
        yield f"{int(names):,}", *seconds, run["mentions_a_second"], f"{run['peak_gigabytes']} GB"


def _presets() -> Rows:
    yield "Preset", "Settings"
    defaults = flat.defaults()
    for name, settings in PRESETS.items():
        if own := [f"`{k}={value}`" for k, value in flat.flattened(settings).items() if value != defaults[k]]:
            yield name, ", ".join(own).replace("True", "true")


def _round_trips() -> Rows:
    yield "Scheme", "P", "R", "F1", "Disc. F1"
    trips = recorded("cadec", "round-trips")
    for title in SCHEMES:
        run = {title: {"test": trips[title]}}
        yield (
            title,
            *(figure(run, "strict", m) for m in ("precision", "recall", "f1")),
            figure(run, "discontinuous"),
        )


def _dev(task: str, system: System) -> str:
    runs = recorded(task, system.name)
    return " / ".join(figure(runs, row, part="dev") for row in ("strict", "discontinuous"))


def _ablations() -> Rows:
    yield "Model", "Setting", "Seeds", "Dev F1"
    systems = [
        ("`fast`, from scratch", _FROM_SCRATCH),
        *((f"Without {part}", _FROM_SCRATCH.changed(changes)) for part, changes in _ABLATIONS.items()),
        ("`paper`", System("paper")),
    ]
    for title, system in systems:
        changes = " ".join(f"`{key}={value}`" for key, value in system.settings.items())
        seeds = len(recorded("cadec", system.name))
        yield title, changes or "–", seeds, _dev("cadec", system)


def _feature_tuning() -> Rows:
    grid = (0.125, 0.25, 0.5, 1.0, 2.0)
    yield "`feature_l2`", *grid
    for preset in ("feature-crf", "feature-graph", "feature-two-stage"):
        yield f"`{preset}`", *(_dev("cadec-subset", System(preset, {"feature_l2": value})) for value in grid)


def _crf_tuning() -> Rows:
    rates = (0.002, 0.005)
    yield "`neural-crf`", *(f"Rate {rate}" for rate in rates)
    for dropout in (0.5, 0.8):
        systems = (System("neural-crf", {"dropout": dropout, "learning_rate": rate}) for rate in rates)
        yield f"Dropout {dropout}", *(_dev("cadec", system) for system in systems)


TABLES: dict[str, Callable[[], Rows]] = {
    "headline": _headline,
    "scores": _scores,
    "ablations": _ablations,
    "ensembles": partial(ensembles.rows, "cadec", RESULTS),
    "linkers": _linkers,
    "linker-speed": _linker_speed,
    "starter": lambda: starter.rows(recorded("starter", "scores")),
    "starter-headline": lambda: list(starter.rows(recorded("starter", "scores")))[:3],
    "attributes": lambda: starter.attribute_rows(recorded("starter", "attributes")),
    "coding": coding.mentions,
    "coding-trigrams": coding.against_trigrams,
    "problems": coding.problems,
    "adapting": adapting.rows,
    **{rows.__name__: partial(rows, "notes", RESULTS) for rows in bench.TABLES},
    "presets": _presets,
    "table-2": partial(table_rows, "cadec", 2, {}, RESULTS),
    "table-2-subset": partial(table_rows, "cadec-subset", 2, {}, RESULTS),
    "table-3": partial(table_rows, "chia-condition-drug-procedure", 3, {}, RESULTS),
    **{f"fuzzybio-{number}": partial(rows, "cadec", RESULTS) for number, rows in fuzzybio.TABLES.items()},
    "round-trips": _round_trips,
    "feature-tuning": _feature_tuning,
    "crf-tuning": _crf_tuning,
}


def filled(page: str) -> str:
    return _SLOT.sub(lambda slot: slot[1] + markdown(TABLES[slot[2]]()) + slot[3], page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
