"""Where a command's documents come from, and where they go."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import disco_ner
from disco_ner.cli.options import Reading
from disco_ner.cli.running import SKIPPED_SOME, stop
from disco_ner.core import DiscoError, Document, log
from disco_ner.formats.catalogue import CONFIGURATIONS


@contextmanager
def bad_documents(choice: str) -> Iterator[Callable[[DiscoError], None] | None]:
    """Give the `on_error` that `--on-error` asks `read` for.

    If any document was skipped, the command exits with the status for that once the block ends.
    """
    skipped = 0

    def skip(error: DiscoError) -> None:
        nonlocal skipped
        skipped += 1
        log.warning("Skipped %s", error)

    yield skip if choice == "skip" else None
    if skipped:
        stop(f"Bad documents skipped, as listed above: {skipped:,}. The rest are written.", SKIPPED_SOME)


def read_all(
    paths: Sequence[str], reading: Reading, output: str | Path | None, **more: Any
) -> Iterator[Document]:
    """Several inputs as one corpus. Every path is checked before the first document is read."""
    corpora = [
        reading.read(path, **more) for path in paths if Path(path).name not in CONFIGURATIONS or not paths[1:]
    ]
    for corpus in corpora:
        corpus.guard_against(output)
    # As with notes/*: a text that is named alone and also read as an annotation file's partner counts once.
    partners = {source.name for corpus in corpora if corpus.format != "text" for source in corpus.sources}
    corpora = [corpus for corpus in corpora if corpus.format != "text" or corpus.name not in partners]
    return _with_distinct_inputs([(corpus.name, corpus) for corpus in corpora])


def _with_distinct_inputs(corpora: Sequence[tuple[str, Iterable[Document]]]) -> Iterator[Document]:
    """The documents of all the inputs. An id that an earlier input used gets its input's path before it."""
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
    """Refuse an output that would replace an input, or lie in an input folder for the next run to read."""
    for path in filter(None, inputs):
        if (
            output is not None
            and "-" not in (path, output)
            and Path(output).resolve().is_relative_to(Path(path).resolve())
        ):
            raise DiscoError(f"{output} is also an input, or lies inside one. Name an output elsewhere.")


def is_for_the_eye(output: str | None, format: str | None) -> bool:
    """Whether documents should be drawn on the terminal, and not written."""
    return output is None and format is None and sys.stdout.isatty()


def deliver(
    documents: Iterable[Document],
    output: str | None,
    format: str | None,
    skip: Callable[[DiscoError], None] | None,
) -> None:
    if is_for_the_eye(output, format):
        disco_ner.show(documents)
    else:
        disco_ner.write(documents, output or "-", format, on_error=skip)
