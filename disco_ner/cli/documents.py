"""Where a command's documents come from, and where they go."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from disco_ner.cli.running import SKIPPED_SOME, stop
from disco_ner.core.document import Document
from disco_ner.core.errors import DiscoError
from disco_ner.display.terminal import show
from disco_ner.formats.reading import read
from disco_ner.formats.writing import write

log = logging.getLogger(__name__)


@contextmanager
def bad_documents(choice: str) -> Iterator[Callable[[DiscoError], None] | None]:
    """What `--on-error` means for `read`. A block that skipped any ends the command with its own status."""
    skipped = 0

    def skip(error: DiscoError) -> None:
        nonlocal skipped
        skipped += 1
        log.warning("Skipped %s", error)

    yield skip if choice == "skip" else None
    if skipped:
        stop(f"Bad documents skipped, as listed above: {skipped:,}. The rest are written.", SKIPPED_SOME)


def read_all(
    paths: Sequence[str], format: str | None, output: str | Path | None, **reading: Any
) -> Iterator[Document]:
    """Several inputs as one corpus. Every path is checked before the first document is read."""
    corpora = [read(path, format, **reading) for path in paths]
    for corpus in corpora:
        corpus.guard_against(output)
    # As with notes/*: a text that is named alone and also read as an annotation file's partner counts once.
    partners = {source.name for corpus in corpora if corpus.format != "text" for source in corpus.sources}
    corpora = [corpus for corpus in corpora if corpus.format != "text" or corpus.name not in partners]
    return _with_distinct_inputs([(corpus.name, corpus) for corpus in corpora])


def _with_distinct_inputs(corpora: Sequence[tuple[str, Iterable[Document]]]) -> Iterator[Document]:
    homes: dict[str, str] = {}
    renamed = 0
    for name, corpus in corpora:
        for document in corpus:
            if len(corpora) > 1 and homes.setdefault(document.id, name) != name:
                document, renamed = replace(document, id=_qualified(name, document.id)), renamed + 1
            yield document
    if renamed:
        log.warning(
            "%d ids were taken by an earlier input, so their own input's path is put before them.", renamed
        )


def _qualified(input: str, id: str) -> str:
    path = Path(input)
    parts = path.parent.parts if path.stem == id else path.parts
    return "/".join(
        [*(part for part in parts if part not in (path.anchor, "..")), id] if parts else [path.name]
    )


def check_output(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    """An output may not replace an input, nor lie in an input folder, where the next run would read it."""
    for path in filter(None, inputs):
        if (
            output is not None
            and "-" not in (path, output)
            and Path(output).resolve().is_relative_to(Path(path).resolve())
        ):
            raise DiscoError(f"{output} is also an input, or lies inside one. Name an output elsewhere.")


def deliver(documents: Iterable[Document], output: str | None, format: str | None) -> None:
    if output is None and format is None and sys.stdout.isatty():
        show(documents)
    else:
        write(
            _with_progress(documents) if output or not sys.stdout.isatty() else documents,
            output or "-",
            format,
        )


def _with_progress(documents: Iterable[Document]) -> Iterator[Document]:
    """The bar shows only on a terminal, and only once a run proves long."""
    with tqdm(unit=" notes", delay=2, smoothing=0, disable=None) as bar:
        for document in documents:
            yield document
            bar.update()
