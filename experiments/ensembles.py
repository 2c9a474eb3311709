"""Scoring ensembles from recorded predictions, so that no model need be kept: `make ensembles`."""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import typer

from disco_ner import DiscoError, Document, Ensemble, Entity, Recognizer, evaluate
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.corpus.labels import LabelChoice
from disco_ner.display.reports import markdown
from disco_ner.ensemble import averaged, thresholds_of
from disco_ner.evaluation.counts import Counts
from disco_ner.training.progress import DevCounts
from experiments import corpora
from experiments.records import RESULTS, figure, record, recorded
from experiments.trial import Task, counts_of

_FAINTEST = 0.02  # a lower score is not recorded

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def record_predictions(task: Task, name: str, model: Path, device: str, results: Path) -> None:
    """Keep the offsets, label and score of each entity that a model proposes. No text is kept."""
    recognizer = Recognizer.from_pretrained(model, device=device)
    stored: dict[str, Any] = {"labels": recognizer.labels, "thresholds": thresholds_of(recognizer)}
    for part in ("dev", "test"):
        found = Ensemble(recognizer, threshold=_FAINTEST).pipe(getattr(task.splits, part))
        stored[part] = {d.id: [(e.label, e.fragments, e.score) for e in d.entities] for d in found}
    (folder := results / task.name / "predictions").mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))


def scored(members: Sequence[Any], gold: Sequence[Document], part: str) -> dict[str, list[int]]:
    """The counts that an `Ensemble` of these recorded runs gets."""
    labels, thresholds = ([one[name] for one in members] for name in ("labels", "thresholds"))

    def found(document: Document) -> Document:
        proposals = (
            [Entity(label, fragments, score=score) for label, fragments, score in one[part][document.id]]
            for one in members
        )
        return replace(document, entities=averaged(proposals, labels, thresholds))

    return counts_of(evaluate(gold, map(found, gold)))


@app.command()
def main(
    corpus: str,
    data: Path | None = None,
    cadec_split: Path = Path("data/cadec-split"),
    labels: options.Labels = None,
    results: Path = RESULTS,
) -> None:
    """Try each set of systems, with all their seeds, on dev. Only the best is scored on test."""
    splits, choice = corpora.load(corpus, data, cadec_split, None), LabelChoice.parse(labels)
    dev, test = (list(choice.apply(part, check=False)) for part in (splits.dev, splits.test))
    task = "-".join([Path(corpus).resolve().name, *choice.names]).lower()
    systems: dict[str, list[Any]] = {}
    for file in sorted((results / task / "predictions").glob("*.json.gz")):
        systems.setdefault(file.name.rpartition("-")[0], []).append(
            json.loads(gzip.decompress(file.read_bytes()))
        )
    tried = {
        ", ".join(f"{len(systems[name])} × `{name}`" for name in names): members
        for size in range(len(systems))
        for names in combinations(systems, size + 1)
        if len(members := [one for name in names for one in systems[name]]) > 1
    }
    if not tried:
        raise DiscoError(f"{results / task} has fewer than two runs' predictions. Train with RECORD=1.")
    counts = {title: {"dev": scored(members, dev, "dev")} for title, members in tried.items()}
    best = max(counts, key=lambda title: _merit(counts[title]["dev"]))
    counts[best]["test"] = scored(tried[best], test, "test")
    (results / task / "ensembles.json").unlink(missing_ok=True)
    for title, own in counts.items():
        record(task, "ensembles", title, own, results)
    print(markdown(rows(task, results)))


def _merit(counts: dict[str, list[int]]) -> float:
    return DevCounts(Counts(*counts["strict"]), Counts(*counts["discontinuous"])).merit


def rows(task: str, results: Path) -> Iterator[Sequence[object]]:
    yield "Models", "Dev", "Test"
    for title, own in recorded(task, "ensembles", results).items():
        cells = (
            " / ".join(figure({title: own}, row, part=part) for row in ("strict", "discontinuous"))
            if part in own
            else "–"
            for part in ("dev", "test")
        )
        yield title, *cells


if __name__ == "__main__":
    run(app)
