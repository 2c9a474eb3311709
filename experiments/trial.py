"""One system trained with one seed on one corpus, and its scores."""

import logging
import platform
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from disco_ner import Document, Recognizer, evaluate, train, write
from disco_ner.core.document import Fragment
from disco_ner.display.reports import print_scores
from disco_ner.evaluation import matching
from disco_ner.evaluation.scores import Scores
from disco_ner.models.devices import pick_device
from disco_ner.settings.choosing import resolve, usable
from disco_ner.settings.flat import defaults
from experiments.splits import Splits

log = logging.getLogger("disco_ner.experiments")


@dataclass(frozen=True)
class System:
    """`init` is the folder of a model of that preset, to go on from."""

    preset: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    from_scratch: bool = False
    init: Path | None = None

    @property
    def name(self) -> str:
        changes = (f"{key}={Path(str(value)).name.lower()}" for key, value in sorted(self.settings.items()))
        start = f"-from-{self.init.resolve().name}" if self.init else "-from-scratch" * self.from_scratch
        return "+".join([self.preset + start, *changes])

    def changed(self, settings: Mapping[str, Any]) -> "System":
        """Each setting goes only to the models that read it."""
        unread = defaults().keys() - usable(resolve(self.preset, self.settings))
        return replace(
            self, settings={**self.settings, **{k: v for k, v in settings.items() if k not in unread}}
        )


@dataclass(frozen=True)
class Task:
    """A corpus as it is used. With `subset`, only Wang & Lu's sentences are trained on and scored."""

    name: str
    splits: Splits
    subset: bool = False

    def score(self, predicted: Iterable[Document]) -> Scores:
        pairs = list(zip(self.splits.test, predicted, strict=True))
        if self.subset:
            ranges = [matching.discontinuous_sentences(gold) for gold, _ in pairs]
            pairs = [
                (_within(gold, r), _within(found, r)) for (gold, found), r in zip(pairs, ranges, strict=True)
            ]
        return evaluate(*zip(*pairs, strict=True))


def _within(document: Document, ranges: list[Fragment]) -> Document:
    return replace(document, entities=matching.within(document.entities, ranges))


def folder_of(runs: Path, task: Task, system: System, seed: int) -> Path:
    return runs / task.name / system.name / f"seed-{seed}"


def run_trial(
    task: Task, system: System, seed: int, runs: Path, device: str, *, test: bool
) -> dict[str, Any]:
    """Training goes on from the checkpoint, so a finished seed is only scored again."""
    folder, splits = folder_of(runs, task, system, seed), task.splits
    settings: dict[str, Any] = {"discontinuous_sentences_only": task.subset}
    if task.subset and resolve(system.preset, system.settings).encoder.kind == "lstm":
        settings |= {"epochs": 100, "patience": 20}  # an epoch of the subset has few steps
    recognizer = train(
        splits.train,
        splits.dev,
        preset=None if system.init else system.preset,
        init=system.init,
        settings={**settings, **system.settings},
        seed=seed,
        device=device,
        checkpoint=folder / "model.checkpoint",
        resume=True,
        attributes="none",
        from_scratch=system.from_scratch,
    )
    recognizer.save_pretrained(folder / "model")
    history = recognizer.history
    result = {
        "hardware": _hardware(device),
        **({"from_starter": True} if history.get("from_starter") else {}),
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
        scores = task.score(predicted)
        print(f"\nTest scores of {system.name} on {task.name}, seed {seed}:\n")
        print_scores(scores)
        result |= {"test": counts_of(scores), "calibration_error": scores.calibration_error}
        if resolve(system.preset, system.settings).ambiguous:
            liberal = Recognizer.from_pretrained(
                folder / "model", device=device, settings={"heuristic": "all"}
            )
            result["test, all"] = counts_of(task.score(liberal.pipe(splits.test)))
    log.info("The model is in %s.", folder / "model")
    return result


def counts_of(scores: Scores) -> dict[str, list[int]]:
    return {name: [row.tp, row.fp, row.fn] for name, row in scores.rows().items()}


def _hardware(device: str) -> str:
    where = pick_device(device)
    if where.type == "cuda":
        return torch.cuda.get_device_name(where)
    return f"{platform.machine()} CPU, threads: {torch.get_num_threads()}"
