"""What a pipeline is made of, and how any step runs on several processes."""

import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from disco_ner.core import DiscoError, Document, each_document
from disco_ner.corpus.subsets import in_groups
from disco_ner.io.workers import in_order

CHARACTERS_AT_ONCE = {"cpu": 250_000, "cuda": 2_000_000}
"""So much text fills a model's batches. It is also what a worker takes at a time."""
_FEW = 3 if sys.platform == "linux" else 12  # groups. Elsewhere a worker must import torch anew


class Step(ABC):
    """Takes documents, and yields each with its entities changed: a recogniser, a linker, or a pipeline.

    A subclass gives `_annotate`, `_identity` and `_on_gpu`. `_annotate` may count things in its `tally`.
    The tallies of all processes are added up and passed to `_report`, so that a run reports only once.
    """

    def pipe(self, documents: Iterable[Document | str] | Document, *, jobs: int = 1) -> Iterator[Document]:
        """Each document with its new entities, lazily and in order.

        Several `jobs` are processes of one thread each. A GPU or a small input gets just one.
        """
        if jobs < 1:
            raise DiscoError("jobs must be 1 or more.")
        return self._run(self._accepted(documents), jobs)

    @abstractmethod
    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]: ...

    @abstractmethod
    def _identity(self) -> Mapping[str, object]:
        """All that decides the step's results, as plain values under the names that a user knows them by.

        A run resumes only if this is unchanged.
        """

    @abstractmethod
    def _on_gpu(self) -> bool: ...

    def _accepted(self, documents: Any) -> Iterator[Document]:
        """What a caller passed to `pipe`, as documents."""
        return each_document(documents)

    def _report(self, tally: Counter[str]) -> None:  # noqa: B027
        """Log what the user should know about a finished run."""

    def _run(self, documents: Iterator[Document], jobs: int) -> Iterator[Document]:
        tally: Counter[str] = Counter()
        if jobs == 1 or self._on_gpu():
            yield from self._annotate(documents, tally)
        elif (
            len(first := list(islice(groups := in_groups(documents, CHARACTERS_AT_ONCE["cpu"]), _FEW))) < _FEW
        ):
            yield from self._annotate(chain.from_iterable(first), tally)
        else:
            for done, counts in in_order(self._work, chain(first, groups), jobs):
                tally += counts
                yield from done
        self._report(tally)

    def _work(self, documents: list[Document]) -> tuple[list[Document], Counter[str]]:
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # each worker has one core, and a forked thread pool would hang
        tally: Counter[str] = Counter()
        return list(self._annotate(iter(documents), tally)), tally


def quietly(step: Step | None, document: Document) -> Document:
    """One document through a step, if there is one, with no report."""
    return next(step._annotate(iter([document]), Counter())) if step else document
