"""What `predict` has found so far, kept beside its output so that `--resume` can go on after a kill.

A resumed run reads the input again and takes the entities of the finished notes from here, so it works
for every output format. The first line names the run. Each other is a note: a digest of its id and
text, and its entities as [label, fragments, score, concepts]. It holds no text.
"""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Self

from disco_ner.core.document import Document, Entity
from disco_ner.core.errors import DiscoError

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_WORTH_GUARDING = 1000  # notes; a run that lacks --resume may start afresh over fewer


class Journal:
    """`run` is whatever, besides the input, decides the entities. A block that succeeds deletes the file."""

    def __init__(self, output: Path, run: object, resume: bool) -> None:
        self._output, self._path = output, Path(f"{output.resolve()}.journal")
        self._heading = {"format_version": FORMAT_VERSION, "run": _digest(ascii(run))}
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
            self._add(self._heading)
        for number in range(1, self._notes + 1):
            yield self._recalled(next(waiting, None), number)
        self._file.truncate(self._file.tell())  # a kill may have left half a line
        for document in annotate(waiting):
            entities = [(e.label, e.fragments, e.score, e.concepts) for e in document.entities]
            self._add([_digest(document.id, document.text), entities])
            self._notes += 1
            yield document

    def _add(self, record: object) -> None:
        self._file.write(json.dumps(record).encode() + b"\n")

    def _recalled(self, document: Document | None, number: int) -> Document:
        try:
            digest, rows = json.loads(self._file.readline())
            if document is not None and digest == _digest(document.id, document.text):
                entities = [
                    Entity(label, parts, "", score, concepts) for label, parts, score, concepts in rows
                ]
                return replace(document, entities=entities, annotated=True)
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
        if notes and heading.rstrip() != json.dumps(self._heading).encode():
            raise DiscoError(
                f"{self._path} is from a run with another model, threshold, terminology or version. "
                "Repeat that run's command, or delete the file to start again."
            )
        if notes:
            log.info("Resuming after note %s.", f"{notes:,}")
        else:
            log.info("There is no run to resume, so this one starts from the beginning.")
        return notes


def _digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()
