"""Measure each preset, record the figures, and print their tables."""

import logging
import os
import platform
import random
from dataclasses import astuple, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import torch
import typer
from typer import Argument, Option

from disco_ner import Recognizer, train
from disco_ner.cli import options
from disco_ner.cli.running import run
from disco_ner.display.reports import markdown
from disco_ner.settings.choosing import overrides_from
from disco_ner.storage.folder import load_model
from disco_ner.storage.location import is_model
from disco_ner.text.layout import Layout
from experiments import corpora
from experiments.bench import commands, parts, tables
from experiments.records import RESULTS, record
from experiments.splits import Splits
from experiments.trial import System

log = logging.getLogger("disco_ner.experiments")
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_BRIEF_EPOCHS, _BRIEF_TRANSFORMER_DOCUMENTS = 3, (50, 10)  # for training and dev


@app.command()
def main(
    corpus: Annotated[str, Argument(help="cadec, tac, chia, or a folder made by disco-ner split.")],
    data: Annotated[Path | None, Option(help="Where a named corpus lies.")] = None,
    cadec_split: Path = Path("data/cadec-split"),
    preset: Annotated[list[str] | None, Option(help="Only this one. Repeatable.")] = None,
    seconds: Annotated[float, Option(help="About how long each rate is measured for.")] = 12,
    set_: options.Set = None,
    runs: Annotated[Path, Option(help="Where trained models are looked for.")] = Path("runs"),
    results: Path = RESULTS,
) -> None:
    splits, name = corpora.load(corpus, data, cadec_split, None), Path(corpus).resolve().name
    presets, changes = preset or tables.PRESETS, overrides_from(None, set_)
    models = {one: _model(System(one).changed(changes), splits, runs / name) for one in presets}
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
                figures = _measured(commands.Predictor(model, device, Path(scratch)), splits, seconds)
                record("speed", name, f"{device} {one}", figures, results)
        if "fast" in models:
            predictor, count = commands.Predictor(models["fast"], "cpu", Path(scratch)), round(100 * seconds)
            costs = {
                f"{size:,} notes": predictor.cost(commands.repeated(splits.test, size))
                for size in (count, 10 * count)
            }
            costs |= predictor.long_lists() | {"`--help`": commands.cost_of("--help")}
            record("speed", name, "scaling", {job: astuple(cost) for job, cost in costs.items()}, results)
    for table in (tables.rates, tables.stages, tables.scaling):
        print(markdown(table(name, results)))


def _model(system: System, splits: Splits, runs: Path) -> Path:
    """That of `make train-*`, or else one trained briefly. Speed depends on what a model finds."""
    trained, brief = (runs / system.name / folder / "model" for folder in ("seed-1", "brief"))
    if not is_model(trained) and not is_model(brief):
        sizes = _BRIEF_TRANSFORMER_DOCUMENTS if system.preset == "accurate" else (None, None)
        documents, dev = splits.train[: sizes[0]], splits.dev[: sizes[1]]
        settings = {"epochs": _BRIEF_EPOCHS, **system.settings}
        train(documents, dev, preset=system.preset, settings=settings, attributes="none").save_pretrained(
            brief
        )
    return trained if is_model(trained) else brief


def _measured(predictor: commands.Predictor, splits: Splits, seconds: float) -> dict[str, Any]:
    network, history = load_model(predictor.model)
    recognizer = Recognizer(network.to(predictor.device), history)
    latency = parts.latency(recognizer)  # which also warms up
    stages = parts.stages(network, splits.test, predictor.scratch)
    pace = commands.tokens_in(splits.test) / sum(stages.values())
    notes = commands.repeated(splits.test, max(1, round(len(splits.test) * seconds / sum(stages.values()))))
    start_up, jobs = predictor.start_up(), os.cpu_count() or 1
    whole = predictor.cost(notes, jobs)
    sentences = [
        s for document in splits.train for s in Layout(document, network.settings.text.window).sentences()
    ]
    sample = random.Random(1).sample(sentences, min(len(sentences), max(128, round(pace * seconds / 100))))
    costs = {"tokens_a_second": whole}
    if network.settings.decoding.span_bound is not None:
        costs["exact_tokens_a_second"] = replace(predictor, options=["--set=span_bound=none"]).cost(
            notes, jobs
        )
    tokens = commands.tokens_in(notes)
    return {
        **{name: round(tokens / max(cost.seconds - start_up.seconds, 0.01)) for name, cost in costs.items()},
        "flop_a_token": parts.flop_a_token(network),
        "training_sentences_a_second": round(parts.training_rate(network, sample), 1),
        "start_up_seconds": start_up.seconds,
        "latency_seconds": round(latency, 5),
        "megabytes": whole.megabytes,
        "stages": stages,
    }


if __name__ == "__main__":
    run(app)
