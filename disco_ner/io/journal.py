"""What a pipeline has found so far, kept beside its output so that `--resume` can go on after a kill.

A resumed run reads the input again and takes the entities of the finished notes from here, so it works
for every output format. The first line names the run and its parts. Each other is a note: a digest of its id
and text, its entities, whether it counts as annotated, and a digest of those. An entity is
[label, fragments, score, concepts, attributes, other fields, the attributes' probabilities].
It holds no note's text.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self

from disco_ner.core import DiscoError, Document, Entity, log
from disco_ner.io.atomic import locked

FORMAT_VERSION = 2
_WORTH_GUARDING = 1000  # without --resume, a journal of fewer notes than this is overwritten

Stage = Callable[[Iterable[Document]], Iterable[Document]]


class Journal:
    """The journal of one output, as a context manager. A block that succeeds deletes the file.

    `run` is the pipeline's fingerprint, which an earlier journal must share to be resumed. `parts` has a
    digest of each thing that it is made of, so that a refusal can name the one that changed.
    """

    def __init__(self, output: Path, run: str, parts: Mapping[str, str], resume: bool) -> None:
        self._path = _beside(output)
        self._run, self._parts, self._upgraded = run, parts, False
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

    def through(self, annotate: Stage, revise: Stage, documents: Iterable[Document]) -> Iterator[Document]:
        """The documents with their entities: the earlier run's, and then those that `annotate` gives.

        Format 1 did not record the terminology's contents, so its entities pass through `revise`, which
        links them again.
        """
        waiting = iter(documents)
        if self._notes:
            self._file.readline()
        else:
            self._file.write(_heading(FORMAT_VERSION, self._run, parts=self._parts))
        recalled = (self._recalled(next(waiting, None), number) for number in range(1, self._notes + 1))
        yield from revise(recalled) if self._upgraded else recalled
        self._file.truncate(self._file.tell())  # a kill may have left half a line
        for document in annotate(waiting):
            entities = list(map(row_of, document.entities))
            line = json.dumps([digest(document.id, document.text), entities, document.annotated], default=str)
            self._file.write(f'{line[:-1]}, "{digest(line[:-1])}"]\n'.encode())
            self._notes += 1
            yield document

    def _recalled(self, document: Document | None, number: int) -> Document:
        try:
            note, rows, *rest = json.loads(line := self._file.readline().decode())
            annotated, checksum = rest[:1], rest[1:]
            if checksum != [digest(line.rpartition(", ")[0])] and (checksum or not self._upgraded):
                raise ValueError
            if document is not None and note == digest(document.id, document.text):
                return replace(document, entities=list(map(entity_of, rows)), annotated=all(annotated))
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
        if notes:
            self._check(heading)
            log.info("Resuming after note %s.", f"{notes:,}")
        else:
            log.info("There is no run to resume, so this one starts from the beginning.")
        return notes

    def _check(self, heading: bytes) -> None:
        try:
            earlier = json.loads(heading)
            same, parts = (
                (earlier["format_version"], earlier["run"]) == (FORMAT_VERSION, self._run),
                earlier.get("parts"),
            )
            changed = (
                [name for name in {**self._parts, **parts} if parts.get(name) != self._parts.get(name)]
                if parts
                else []
            )
        except (ValueError, KeyError, TypeError):
            raise DiscoError(f"{self._path}:1: this is damaged. Delete it to start again.") from None
        if not same:
            named = " and ".join(changed) or "model, option or version"
            raise DiscoError(
                f"{self._path} is from a run with another {named}. "
                "Repeat that run as it was, or delete the file to start again."
            )
        self._upgraded = parts is None


def row_of(e: Entity) -> tuple[object, ...]:
    """All of an entity but its words."""
    return e.label, e.fragments, e.score, e.concepts, e.attributes, e.extra, e.attribute_probabilities


def entity_of(row: Sequence[Any]) -> Entity:
    label, fragments, *rest = row
    return Entity(label, fragments, "", *rest)


def upgrade(output: Path, options: object, run: str) -> None:
    """Turn a journal of format 1 into one that `run` can resume, if `predict` wrote it with these `options`.

    Format 1 named a run by the command's options, so only its first line is rewritten. Its other lines lack
    only fields that `predict` never filled, and are read as they are.
    """
    old = _heading(1, digest(ascii(options)))
    with locked(output), suppress(FileNotFoundError), _beside(output).open("r+b") as file:
        if file.readline() == old:
            file.seek(0)
            file.write(_heading(FORMAT_VERSION, run))  # the new line is as long as the old


def _beside(output: Path) -> Path:
    return Path(f"{output.resolve()}.journal")


def _heading(version: int, run: str, **more: object) -> bytes:
    return json.dumps({"format_version": version, "run": run, **more}).encode() + b"\n"


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()
