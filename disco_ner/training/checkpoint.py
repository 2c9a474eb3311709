"""A run's state after an epoch, in one safetensors file."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor

from disco_ner.core import DiscoError, log
from disco_ner.io.atomic import staged, tidy
from disco_ner.settings import flat
from disco_ner.settings.training import Schedule
from disco_ner.settings.whole import AnySettings
from disco_ner.storage.damage import reported_as
from disco_ner.training.progress import Progress

FORMAT_VERSION = 1

Groups = dict[str, dict[str, Tensor]]
"""Named sets of named tensors, such as the current weights and the best."""


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint's file, and the run that it must belong to. `corpus` is a digest of the training data."""

    path: Path
    settings: AnySettings
    seed: int
    corpus: str
    resume: bool

    def save(self, progress: Progress, groups: Mapping[str, Mapping[str, Tensor]]) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "settings": flat.stored(self.settings),
            "seed": self.seed,
            "corpus": self.corpus,
            "epochs": progress.to_list(),
            "first_release": self.resume and is_of_first_release(self.path),
        }
        tensors = {
            f"{g}/{name}": t.detach().cpu().contiguous() for g in groups for name, t in groups[g].items()
        }
        described = json.dumps(record)
        with staged(self.path) as draft:
            try:
                save_file(tensors, draft, metadata={"run": described, "crc32": _checksum(described, tensors)})
            except SafetensorError as error:
                raise DiscoError(
                    f"{self.path}: cannot be written ({error}). Free some space, and repeat the command "
                    "with --resume."
                ) from None

    def start(self, progress: Progress) -> Groups:
        """Load the tensors to resume from, or none for a fresh run, and add their epochs to `progress`."""
        if (stored := self.check()) is None:
            if self.resume:
                log.info("There is no checkpoint at %s, so training starts from the beginning.", self.path)
            return {}
        groups: Groups = {}
        for key, tensor in stored[1].items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        log.info("Resuming after epoch %d.", len(stored[0].epochs))
        progress.epochs += stored[0].epochs
        return groups

    def check(self) -> tuple[Progress, dict[str, Tensor]] | None:
        """Refuse a file that this run may neither resume nor replace. Give its contents if it resumes."""
        tidy(self.path)
        if not self.path.exists():
            return None
        record, settings, earlier, tensors = self._stored()
        if not self.resume:
            if not earlier.finished:
                raise DiscoError(
                    f"{self.path} holds an unfinished run of {len(earlier.epochs)} epochs. Pass --resume to "
                    "go on with it, or delete it to start again."
                )
            return None
        now, then = flat.stored(self.settings), flat.stored(settings)
        changed = [name for name in now if now[name] != then.get(name) and name not in Schedule.model_fields]
        changed += ["seed"] * (record.get("seed") != self.seed)
        if record.get("corpus") != self.corpus and not changed:
            changed.append("corpus, vector file, lexicon or --init")
        if changed:
            raise DiscoError(
                f"{self.path} is from a run with another {', '.join(changed)}. Repeat that run's command, "
                "or delete the checkpoint to start again."
            )
        return earlier, tensors

    def _stored(self) -> tuple[dict[str, Any], AnySettings, Progress, dict[str, Tensor]]:
        with reported_as(f"{self.path}: the checkpoint is damaged. Delete it to start again."):
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata()
            record = json.loads(described := metadata.pop("run"))
            if record["format_version"] > FORMAT_VERSION:
                raise DiscoError(f"{self.path}: a newer disco-ner wrote this checkpoint. Upgrade disco-ner.")
            settings = flat.composed(record["settings"])
            tensors = load(self.path.read_bytes())  # Windows could not replace a file that is mapped
            if metadata and metadata != {
                "crc32": _checksum(described, tensors)
            }:  # the first release has none
                raise ValueError
            return record, settings, Progress.of(settings, record["epochs"]), tensors


def is_of_first_release(path: Path) -> bool:
    """Whether the first release, which wrote no checksum, began this run. Its schedules were different."""
    with suppress(OSError, SafetensorError, KeyError, ValueError), safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        return bool(json.loads(metadata["run"]).get("first_release", "crc32" not in metadata))
    return False


def _checksum(described: str, tensors: Mapping[str, Tensor]) -> str:
    parts = [(name, *tensor.shape, crc32(tensor.numpy().tobytes())) for name, tensor in tensors.items()]
    return str(crc32(ascii([described, sorted(parts, key=lambda part: part[0])]).encode()))
