"""A run's state after an epoch, in one safetensors file."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from disco_ner import config
from disco_ner.core.atomic import staged, tidy
from disco_ner.core.errors import DiscoError
from disco_ner.storage.damage import reported_as
from disco_ner.training.progress import Progress

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_MAY_CHANGE = {"epochs", "patience"}

Groups = dict[str, dict[str, Tensor]]
"""Named sets of named tensors, such as the current weights and the best."""


@dataclass(frozen=True)
class Checkpoint:
    """The file, and the run that it must belong to."""

    path: Path
    settings: config.Settings
    seed: int
    corpus: str

    def save(self, progress: Progress, groups: Mapping[str, Mapping[str, Tensor]]) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "settings": self.settings.model_dump(),
            "seed": self.seed,
            "corpus": self.corpus,
            "epochs": progress.to_list(),
        }
        tensors = {
            f"{g}/{name}": t.detach().cpu().contiguous() for g in groups for name, t in groups[g].items()
        }
        with staged(self.path) as draft:
            try:
                save_file(tensors, draft, metadata={"run": json.dumps(record)})
            except SafetensorError as error:
                raise DiscoError(
                    f"{self.path}: cannot be written ({error}). Free some space, and repeat the command "
                    "with --resume."
                ) from None

    def start(self, resume: bool) -> tuple[Progress, Groups]:
        """Where to go on from, which for a fresh run is nothing."""
        tidy(self.path)
        if not self.path.exists():
            if resume:
                log.info("There is no checkpoint at %s, so training starts from the beginning.", self.path)
            return Progress(), {}
        record, settings, progress = self._record()
        if not resume:
            if not progress.finished(settings):
                raise DiscoError(
                    f"{self.path} holds an unfinished run of {len(progress.epochs)} epochs. Pass --resume to "
                    "go on with it, or delete it to start again."
                )
            return Progress(), {}
        changed = [n for n, value in self.settings if n not in _MAY_CHANGE and value != getattr(settings, n)]
        changed += ["seed"] * (record.get("seed") != self.seed)
        if record.get("corpus") != self.corpus and not changed:
            changed.append("corpus, vector file, lexicon or --init")
        if changed:
            raise DiscoError(
                f"{self.path} is from a run with another {', '.join(changed)}. Repeat that run's command, "
                "or delete the checkpoint to start again."
            )
        groups: Groups = {}
        for key, tensor in load_file(self.path).items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        log.info("Resuming after epoch %d.", len(progress.epochs))
        return progress, groups

    def _record(self) -> tuple[dict[str, Any], config.Settings, Progress]:
        with reported_as(f"{self.path}: the checkpoint is damaged. Delete it to start again."):
            with safe_open(self.path, "pt") as file:
                record = json.loads(file.metadata()["run"])
            if record["format_version"] > FORMAT_VERSION:
                raise DiscoError(f"{self.path}: a newer disco-ner wrote this checkpoint. Upgrade disco-ner.")
            return record, config.validate(record["settings"]), Progress.from_list(record["epochs"])
