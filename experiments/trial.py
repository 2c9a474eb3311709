"""One system trained with one seed on one corpus, and its scores."""

import json
import logging
import platform
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from disco_ner import evaluate, train, write
from disco_ner.display.reports import print_scores
from disco_ner.models.base import pick_device
from experiments.splits import Splits

log = logging.getLogger("disco_ner.experiments")

RESULTS = Path(__file__).with_name("results")


@dataclass(frozen=True)
class System:
    preset: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        changes = (f"{key}={Path(str(value)).name.lower()}" for key, value in sorted(self.settings.items()))
        return "+".join([self.preset, *changes])


@dataclass(frozen=True)
class Task:
    """A corpus as it is used. With `subset`, training and dev keep Wang & Lu's sentences only."""

    name: str
    splits: Splits
    subset: bool = False


def run_trial(
    task: Task, system: System, seed: int, runs: Path, device: str, *, test: bool
) -> dict[str, Any]:
    """Training goes on from the checkpoint, so a finished seed is only scored again."""
    folder, splits = runs / task.name / system.name / f"seed-{seed}", task.splits
    recognizer = train(
        splits.train,
        splits.dev,
        preset=system.preset,
        settings={**system.settings, "discontinuous_sentences_only": task.subset},
        seed=seed,
        device=device,
        checkpoint=folder / "model.checkpoint",
        resume=True,
    )
    recognizer.save_pretrained(folder / "model")
    history = recognizer.history
    result = {
        "hardware": _hardware(device),
        "epochs": len(history["epochs"]),
        "seconds": round(sum(epoch["seconds"] for epoch in history["epochs"])),
        "dev": {name: [row["tp"], row["fp"], row["fn"]] for name, row in history["dev_scores"].items()},
    }
    if test:
        predicted = list(recognizer.pipe(splits.test))
        write(predicted, folder / "test.jsonl")
        if splits.format:
            shutil.rmtree(folder / "test", ignore_errors=True)
            write(predicted, folder / "test", splits.format)
            log.info("The official scorer takes %s as its -input.", folder / "test" / "pipe")
        scores = evaluate(splits.test, predicted)
        print(f"\nTest scores of {system.name} on {task.name}, seed {seed}:\n")
        print_scores(scores)
        result["test"] = {name: [row.tp, row.fp, row.fn] for name, row in scores.rows().items()}
    log.info("The model is in %s.", folder / "model")
    return result


def record(task: str, system: str, seed: int, result: Mapping[str, Any], results: Path = RESULTS) -> None:
    """Keep a result in its system's file, one seed a line. Counts are [tp, fp, fn]."""
    file = results / task / f"{system}.json"
    seeds = (json.loads(file.read_bytes()) if file.exists() else {}) | {str(seed): result}
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in sorted(seeds.items()))
    file.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def _hardware(device: str) -> str:
    where = pick_device(device)
    if where.type == "cuda":
        return torch.cuda.get_device_name(where)
    return f"{platform.machine()} CPU, threads: {torch.get_num_threads()}"
