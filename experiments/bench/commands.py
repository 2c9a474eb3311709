"""What is measured from outside, by running the `disco-ner` command as a user does."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from disco_ner import DiscoError, Document, write
from disco_ner.text.tokens import words_of

SENTENCE = "He had blood in his mouth and on his tongue."
_SYMPTOMS = ("nausea", "hip pain", "dizziness", "muscle weakness", "rash")
_LISTED = 50_000

# A process starts with its parent's peak of memory, so a small one stands between us and the command.
_MEASURER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of the largest process."""

    seconds: float
    megabytes: int


def cost_of(*arguments: object) -> Cost:
    command = [sys.executable, "-m", "disco_ner", *map(str, arguments)]
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURER, *command], capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise DiscoError(f"The benchmark's command failed:{os.linesep}{done.stderr}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(round(time.perf_counter() - began, 2), round(int(done.stdout) * unit / 1e6))


@dataclass(frozen=True)
class Predictor:
    """`predict` with one model, on files in a scratch folder."""

    model: Path
    device: str
    scratch: Path
    options: Sequence[str] = ()

    def cost(self, documents: Sequence[Document], jobs: int = 1) -> Cost:
        write(documents, notes := self.scratch / "notes.jsonl")
        choices = ("--model", self.model, "--device", self.device, "--jobs", jobs, *self.options)
        return cost_of("predict", notes, "-o", self.scratch / "found.jsonl", *choices)

    def start_up(self) -> Cost:
        return min((self.cost([Document("1", SENTENCE)]) for _ in range(3)), key=lambda cost: cost.seconds)

    def long_lists(self) -> dict[str, Cost]:
        lines = {size: ", ".join(islice(cycle(_SYMPTOMS), size)) for size in (_LISTED // 10, _LISTED)}
        return {f"One line of {size:,} symptoms": self.cost([Document("1", lines[size])]) for size in lines}


def repeated(documents: Sequence[Document], count: int) -> list[Document]:
    """So many bare notes, going round the documents."""
    notes = islice(cycle(documents), count)
    return [replace(note, id=str(number), entities=()) for number, note in enumerate(notes)]


def tokens_in(documents: Sequence[Document]) -> int:
    return sum(len(words_of(document.text)) for document in documents)
