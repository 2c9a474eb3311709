"""Measure each preset, record the figures, and print their tables."""

import logging
import os
import platform
import random
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import torch
import typer
from typer import Argument, Option

from disco_ner import Document, Recognizer, train
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.display.reports import markdown
from disco_ner.settings.choosing import overrides_from
from disco_ner.storage.folder import load_model
from disco_ner.storage.location import STARTER, is_model
from disco_ner.text.layout import Layout
from experiments import corpora
from experiments.bench import commands, parts, pipelines, tables
from experiments.records import RESULTS, record
from experiments.splits import Splits
from experiments.trial import System

log = logging.getLogger("disco_ner.experiments")
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_TOKENS_FOR_STAGES = 40_000, 2_000  # without a transformer, and with
_MANY = 1000  # on fewer notes, threads are faster than jobs
_BRIEF, _BRIEF_TRANSFORMER = {"epochs": 6}, {"epochs": 2, "int8": True}  # dev is too small to choose int8
_BRIEF_DOCUMENTS, _BRIEF_TRANSFORMER_DOCUMENTS = (400, 300), (50, 10)  # for training and dev


@app.command()
def main(
    corpus: Annotated[str, Argument(help="notes, cadec, tac, chia, or a folder made by disco-ner split.")],
    data: Annotated[Path | None, Option(help="Where a named corpus lies.")] = None,
    cadec_split: Path = Path("data/cadec-split"),
    preset: Annotated[list[str] | None, Option(help="Only this one. Repeatable.")] = None,
    seconds: Annotated[float, Option(help="About how long each rate is measured for.")] = 12,
    set_: options.Set = None,
    runs: Annotated[Path, Option(help="Where trained models are looked for.")] = Path("runs"),
    results: Path = RESULTS,
    released: Annotated[Path | None, Option(help="A copy of the first release, to time beside this.")] = None,
    peers: Annotated[Path | None, Option(help="A Python that has spaCy and medspaCy.")] = None,
) -> None:
    splits, name = corpora.load(corpus, data, cadec_split, None), Path(corpus).resolve().name
    presets, changes = preset or tables.PRESETS, overrides_from(None, set_)
    models = {one: _model(System(one).changed(changes), splits, runs / name) for one in presets}
    everything = [*splits.test, *splits.dev, *splits.train]
    random.Random(1).shuffle(everything)
    with TemporaryDirectory() as scratch:
        for device in ("cpu", "cuda")[: 1 + torch.cuda.is_available()]:
            machine = {
                "name": torch.cuda.get_device_name() if device == "cuda" else platform.machine(),
                "cores": os.cpu_count(),
                "flop_a_second": round(parts.matrix_rate(torch.device(device))),
            }
            record("speed", name, f"{device} machine", machine, results)
            for one, model in models.items():
                log.info("Timing %s on %s.", one, device)
                figures = _measured(
                    commands.Predictor(model, device, Path(scratch)), everything, seconds, released
                )
                record("speed", name, f"{device} {one}", figures, results)
        if not preset:
            notes = commands.bare(everything, float("inf"))
            log.info("Timing the starter.")
            for one, own in pipelines.measured(notes, splits.train, Path(scratch), released, peers):
                record("speed", name, f"pipeline {one}", own, results)
            record(
                "speed", name, "notes", {"notes": len(notes), "tokens": commands.tokens_in(notes)}, results
            )
            record("speed", name, "scaling", _scaling(notes, Path(scratch)), results)
    for table in tables.TABLES:
        print(markdown(table(name, results)))


def _scaling(notes: Sequence[Document], scratch: Path) -> dict[str, tuple[float, int]]:
    """Memory needs more notes than there are, so here alone they are repeated."""
    predictor = commands.Predictor(STARTER, "cpu", scratch, ["--terminology", "icd10cm"])
    many = [replace(note, id=f"{turn}-{note.id}") for turn in range(5) for note in notes]
    costs = {f"{len(own):,} notes": predictor.cost(own) for own in (many[: len(many) // 10], many)}
    costs |= predictor.long_lists() | {"`--help`": commands.cost_of("--help")}
    return {job: astuple(cost) for job, cost in costs.items()}


def _model(system: System, splits: Splits, runs: Path) -> Path:
    """That of `make train-*`, or else one trained briefly. Speed depends on what a model finds."""
    trained, brief = (runs / system.name / folder / "model" for folder in ("seed-1", "brief"))
    if not is_model(trained) and not is_model(brief):
        transformer = system.preset == "accurate"
        sizes, rng = _BRIEF_TRANSFORMER_DOCUMENTS if transformer else _BRIEF_DOCUMENTS, random.Random(1)
        parts = zip((splits.train, splits.dev), sizes, strict=True)
        documents, dev = (rng.sample(part, min(len(part), size)) for part, size in parts)
        settings = {**(_BRIEF_TRANSFORMER if transformer else _BRIEF), **system.settings}
        train(documents, dev, preset=system.preset, settings=settings, attributes="none").save_pretrained(
            brief
        )
    return trained if is_model(trained) else brief


def _measured(
    predictor: commands.Predictor, documents: Sequence[Document], seconds: float, released: Path | None
) -> dict[str, Any]:
    network, history = load_model(predictor.model)
    latency = parts.latency(Recognizer(network.to(predictor.device), history))  # which also warms up
    few = commands.bare(documents, _TOKENS_FOR_STAGES[network.settings.encoder.kind == "transformer"])
    stages = parts.stages(network, few, predictor.scratch)
    pace, jobs = commands.tokens_in(few) / sum(stages.values()), os.cpu_count()
    notes = commands.bare(documents, pace * seconds)
    sentences = [s for one in documents[:500] for s in Layout(one, network.settings.text.window).sentences()]
    sample = random.Random(1).sample(sentences, min(len(sentences), max(32, round(pace * seconds / 500))))
    figures: dict[str, Any] = predictor.figures(notes, jobs)
    if released and predictor.device == "cpu":
        old = replace(
            predictor,
            model=pipelines.as_released(predictor.model, predictor.scratch, released),
            home=released,
        )
        figures["released_tokens_a_second"] = old.figures(notes, None if len(notes) < _MANY else jobs)[
            "tokens_a_second"
        ]
    return figures | {
        "flop_a_token": parts.flop_a_token(network),
        "training_sentences_a_second": round(parts.training_rate(network, sample), 1),
        "latency_seconds": round(latency, 5),
        "stages": stages,
    }


if __name__ == "__main__":
    run(app)
