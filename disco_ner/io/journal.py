"""What a pipeline has found so far, kept beside its output so that `--resume` can go on after a kill.

A resumed run reads the input again and takes the entities of the finished notes from here, so it works
for every output format. The first line names the run. Each other is a note: a digest of its id and
text, its entities, and whether it counts as annotated. An entity is
[label, fragments, score, concepts, attributes, other fields, the attributes' probabilities].
It holds no note's text.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Self

from disco_ner.core import DiscoError, Document, Entity, log

FORMAT_VERSION = 2
_WORTH_GUARDING = 1000  # without --resume, a journal of fewer notes than this is overwritten


class Journal:
    """The journal of one output, as a context manager. A block that succeeds deletes the file.

    `run` is the pipeline's fingerprint, which an earlier journal must share to be resumed.
    """

    def __init__(self, output: Path, run: str, resume: bool) -> None:
        self._path = _beside(output)
        self._heading = _heading(FORMAT_VERSION, run)
        self._notes = self._earlier_notes(resume)

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self._path.open("r+b" if self._notes else "w+b")
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with suppress(OSError):  # on a full disk, the notes that do not fit are found again
            self._file.close()
        if not (failure and self._notes):
            self._path.unlink()

    def through(
        self, annotate: Callable[[Iterable[Document]], Iterable[Document]], documents: Iterable[Document]
    ) -> Iterator[Document]:
        """The documents with their entities: the earlier run's, and then those that `annotate` gives."""
        waiting = iter(documents)
        if self._notes:
            self._file.readline()
        else:
            self._file.write(self._heading)
        for number in range(1, self._notes + 1):
            yield self._recalled(next(waiting, None), number)
        self._file.truncate(self._file.tell())  # a kill may have left half a line
        for document in annotate(waiting):
            entities = [
                (e.label, e.fragments, e.score, e.concepts, e.attributes, e.extra, e.attribute_probabilities)
                for e in document.entities
            ]
            line = json.dumps([digest(document.id, document.text), entities, document.annotated], default=str)
            self._file.write(line.encode() + b"\n")
            self._notes += 1
            yield document

    def _recalled(self, document: Document | None, number: int) -> Document:
        try:
            note, rows, *annotated = json.loads(self._file.readline())
            if document is not None and note == digest(document.id, document.text):
                entities = [Entity(label, fragments, "", *rest) for label, fragments, *rest in rows]
                return replace(document, entities=entities, annotated=all(annotated))
        except (ValueError, TypeError):
            raise DiscoError(
                f"{self._path}:{number + 1}: this is damaged. Delete it to start again."
            ) from None
        raise DiscoError(
            f"Note {number:,} of the input is not the one that the earlier run read. Give the same input, "
            f"or delete {self._path} to start again."
        )

    def _earlier_notes(self, resume: bool) -> int:
        heading, notes = b"", 0
        if self._path.exists():
            with self._path.open("rb") as file:
                heading, notes = file.readline(), sum(line.endswith(b"\n") for line in file)
        opening = b'{"format_version": '
        if not opening.startswith(heading[: len(opening)]):
            raise DiscoError(f"{self._path} is in the way of this run's journal. Move it, or change -o.")
        if not resume:
            if notes >= _WORTH_GUARDING:
                raise DiscoError(
                    f"{self._path} holds an unfinished run of {notes:,} notes. Pass --resume to go on "
                    "with it, or delete it to start again."
                )
            return 0
        if notes and heading != self._heading:
            raise DiscoError(
                f"{self._path} is from a run with another model, threshold, terminology or version. "
                "Repeat that run's command, or delete the file to start again."
            )
        if notes:
            log.info("Resuming after note %s.", f"{notes:,}")
        else:
            log.info("There is no run to resume, so this one starts from the beginning.")
        return notes


def upgrade(output: Path, options: object, run: str) -> None:
    """Turn a journal of format 1 into one that `run` can resume, if `predict` wrote it with these `options`.

    Format 1 named a run by the command's options, so only its first line is rewritten. Its other lines lack
    only fields that `predict` never filled, and are read as they are.
    """
    old = _heading(1, digest(ascii(options)))
    with suppress(FileNotFoundError), _beside(output).open("r+b") as file:
        if file.readline() == old:
            file.seek(0)
            file.write(_heading(FORMAT_VERSION, run))  # the new line is as long as the old


def _beside(output: Path) -> Path:
    return Path(f"{output.resolve()}.journal")


def _heading(version: int, run: str) -> bytes:
    return json.dumps({"format_version": version, "run": run}).encode() + b"\n"


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()
