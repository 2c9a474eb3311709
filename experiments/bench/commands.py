"""What is measured from outside, by running the `disco-ner` command as a user does."""

import os
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from pathlib import Path

from disco_ner import DiscoError, Document, write
from disco_ner.text.tokens import words_of
from experiments.starter.scoring import PEERS

SENTENCE = "He had blood in his mouth and on his tongue."
_SYMPTOMS = ("nausea", "hip pain", "dizziness", "muscle weakness", "rash")
_LISTED = 5_000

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


def cost_of(*arguments: object, home: Path | None = None) -> Cost:
    """Of our command, or of that of the copy of the package in `home`."""
    return cost_of_program(sys.executable, "-m", "disco_ner", *arguments, home=home)


def cost_of_program(*words: object, home: Path | None = None) -> Cost:
    command = list(map(str, words))
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURER, *command],
        capture_output=True,
        text=True,
        check=False,
        cwd=home,
    )
    if done.returncode:
        raise DiscoError(f"The benchmark's command failed:{os.linesep}{done.stderr}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(round(time.perf_counter() - began, 2), round(int(done.stdout) * unit / 1e6))


class Timed(ABC):
    """A program that takes raw notes to written entities."""

    @abstractmethod
    def cost(self, documents: Sequence[Document], jobs: int | None = 1) -> Cost: ...

    def start_up(self) -> Cost:
        return min((self.cost([Document("1", SENTENCE)]) for _ in range(3)), key=lambda cost: cost.seconds)

    def figures(self, documents: Sequence[Document], jobs: int | None, runs: int = 1) -> dict[str, float]:
        """The rate is that of the best run, less start-up."""
        start_up = self.start_up().seconds
        whole = min((self.cost(documents, jobs) for _ in range(runs)), key=lambda cost: cost.seconds)
        rate = round(tokens_in(documents) / max(whole.seconds - start_up, 0.01))
        return {"tokens_a_second": rate, "start_up_seconds": start_up, "megabytes": whole.megabytes}


@dataclass(frozen=True)
class Peer(Timed):
    """spaCy's NER, run by another Python, and with `context` medspaCy after it."""

    python: Path
    model: Path
    scratch: Path
    context: bool

    def cost(self, documents: Sequence[Document], jobs: int | None = 1) -> Cost:
        write(documents, notes := self.scratch / "notes.jsonl")
        arguments = ("predict", notes, self.model, jobs, *["context"] * self.context)
        return cost_of_program("env", "OMP_NUM_THREADS=1", self.python, PEERS, *arguments)


@dataclass(frozen=True)
class Predictor(Timed):
    """`predict` with one model, on files in a scratch folder. `home` holds another release to run it with."""

    model: Path
    device: str
    scratch: Path
    options: Sequence[str] = ()
    home: Path | None = None

    def cost(self, documents: Sequence[Document], jobs: int | None = 1) -> Cost:
        write(documents, notes := self.scratch / "notes.jsonl")
        choices = ("--model", self.model.resolve(), "--device", self.device, *self.options)
        choices += ("--jobs", str(jobs)) if jobs else ()
        return cost_of("predict", notes, "-o", self.scratch / "found.jsonl", *choices, home=self.home)

    def long_lists(self) -> dict[str, Cost]:
        lines = {size: ", ".join(islice(cycle(_SYMPTOMS), size)) for size in (_LISTED // 10, _LISTED)}
        return {f"One line of {size:,} symptoms": self.cost([Document("1", lines[size])]) for size in lines}


def bare(documents: Sequence[Document], tokens: float) -> list[Document]:
    """The first documents, up to about so many tokens. None is repeated, since that would flatter a cache."""
    distinct = list(dict.fromkeys(document.text for document in documents))
    count = bisect_left(list(accumulate(len(words_of(text)) for text in distinct)), tokens) + 1
    return [Document(str(number), text) for number, text in enumerate(distinct[:count])]


def tokens_in(documents: Sequence[Document]) -> int:
    return sum(len(words_of(document.text)) for document in documents)
