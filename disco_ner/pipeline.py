"""Steps run one after another. The command line, spaCy and Spark all predict through this."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from disco_ner.core import DiscoError, Document
from disco_ner.formats.reading import Corpus
from disco_ner.formats.writing import write
from disco_ner.io.atomic import is_stream, locked
from disco_ner.io.journal import Journal, digest
from disco_ner.step import Step


class Pipeline(Step):
    """Runs steps in turn over documents, as in `Pipeline(recognizer, linker)`. A None is left out.

    `pipe` yields the results, and `write` writes them in a run that can be resumed.
    """

    def __init__(self, *steps: Step | None) -> None:
        self._steps = [step for step in steps if step is not None]
        if not self._steps or not all(isinstance(step, Step) for step in self._steps):
            raise DiscoError("A Pipeline takes its steps one by one, as in Pipeline(recognizer, linker).")

    @property
    def fingerprint(self) -> str:
        """A digest of all that decides the results: the steps' weights, names and options."""
        return digest(ascii(self._identity()))

    def write(
        self,
        documents: Iterable[Document | str] | Document,
        path: str | Path,
        format: str | None = None,
        *,
        jobs: int = 1,
        resume: bool = False,
        on_error: Callable[[DiscoError], object] | None = None,
    ) -> None:
        """Annotate the documents and write them, as `disco_ner.write` does.

        Until the output is whole, a journal beside it holds what has been found. After a failure or a
        kill, the same call with `resume` runs the steps only on the rest.
        """
        if isinstance(documents, Corpus):
            documents.guard_against(path)
        if not is_stream(path):
            parts = {name: digest(ascii(part)) for name, part in self._identity().items()}
            later = Pipeline(*self._steps[1:]).pipe if self._steps[1:] else iter
            with locked(Path(path)), Journal(Path(path), self.fingerprint, parts, resume) as journal:
                found = journal.through(partial(self.pipe, jobs=jobs), later, self._accepted(documents))
                write(found, path, format, on_error=on_error)
        elif resume:
            raise DiscoError("--resume goes on with a run that writes to a file or folder. Name it with -o.")
        else:
            write(self.pipe(documents, jobs=jobs), path, format, on_error=on_error)

    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]:
        tallies: list[Counter[str]] = [Counter() for _ in self._steps]  # two steps may count under one name
        for step, own in zip(self._steps, tallies, strict=True):
            documents = step._annotate(documents, own)
        yield from documents
        tally.update({f"{at} {name}": count for at, own in enumerate(tallies) for name, count in own.items()})

    def _identity(self) -> Mapping[str, object]:
        parts: dict[str, list[object]] = {}
        for step in self._steps:
            for name, part in step._identity().items():
                parts.setdefault(name, []).append(part)
        return parts

    def _on_gpu(self) -> bool:
        return any(step._on_gpu() for step in self._steps)

    def _accepted(self, documents: Any) -> Iterator[Document]:
        return self._steps[0]._accepted(documents)

    def _report(self, tally: Counter[str]) -> None:
        for at, step in enumerate(self._steps):
            own = (key for key in tally if key.startswith(f"{at} "))
            step._report(Counter({key.partition(" ")[2]: tally[key] for key in own}))
