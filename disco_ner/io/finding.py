"""The files of a corpus, wherever they lie."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from disco_ner.core import DiscoError
from disco_ner.io import archives
from disco_ner.io.atomic import is_unsettled
from disco_ner.io.sources import Source, UnreadableError, member_name
from disco_ner.io.streams import Pipe

_ARCHIVE_DEPTH = 4


def sources_in(location: str | Path, encoding: str | None = None, *, unpack: bool = False) -> list[Source]:
    """The files of a file, folder, archive or `-`, in order of path, less hidden ones.

    With `unpack`, archives inside it are opened too.
    """
    if str(location) == "-":
        return [
            Source("<stdin>", PurePosixPath("stdin"), Pipe("Standard input", sys.stdin.buffer).open, encoding)
        ]
    root = Path(location)
    if not root.exists():
        raise DiscoError(f"{root}: there is no such file or folder. Check the path.")
    if is_unsettled(root):
        raise DiscoError(f"{root}: the run that wrote this folder was stopped. Repeat its command.")
    if root.is_dir():
        found = [
            Source(str(file), PurePosixPath(file.relative_to(root).as_posix()), _opener(file), encoding)
            for file in _files_under(root, frozenset())
        ]
    else:
        single = Source(str(root), PurePosixPath(root.name), _opener(root), encoding)
        found = list(_members(single, PurePosixPath())) if is_archive(single) else [single]
    for _ in range(_ARCHIVE_DEPTH if unpack else 0):
        found = [s for f in found for s in (_members(f, f.path) if is_archive(f) else [f])]
    return sorted(map(_decompressed, found), key=lambda source: source.path)


def is_archive(source: Source) -> bool:
    return archives.is_archive(source.path.name)


def _decompressed(source: Source) -> Source:
    """A file such as notes.csv.gz is read as the notes.csv within it."""
    if source.suffix not in archives.COMPRESSIONS or is_archive(source):
        return source
    opener = partial(archives.decompressed, source.open, source.suffix)
    return replace(source, path=source.path.with_suffix(""), open=opener, in_archive=True)


def _opener(file: Path) -> Callable[[], IO[bytes]]:
    def opened() -> IO[bytes]:
        try:
            return file.open("rb")
        except OSError as error:
            raise UnreadableError(f"{file}: {error.strerror}. Make it readable, or move it away.") from None

    # A named pipe, as from the shell's <(...), can be read only once.
    return Pipe(str(file), opened()).open if file.is_fifo() else opened


def _hidden(name: str) -> bool:
    return (
        name.startswith((".", "__MACOSX", "~$")) or name.endswith("~") or name in ("Thumbs.db", "desktop.ini")
    )


def _files_under(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    """Unlike `Path.rglob`, this follows links to folders."""
    if (real := folder.resolve()) not in ancestors:
        for entry in folder.iterdir():
            if not _hidden(entry.name):
                yield from _files_under(entry, ancestors | {real}) if entry.is_dir() else [entry]


def _members(archive: Source, under: PurePosixPath) -> Iterator[Source]:
    seen = set()
    for stored, opener in archives.members(archive.name, archive.seekable()):
        name = member_name(stored)
        parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
        if parts and not any(map(_hidden, parts)):
            place = f"{archive}/{'/'.join(parts)}"
            if parts in seen:
                raise DiscoError(
                    f"{place}: the archive holds two files of this name. Make it again with one."
                )
            seen.add(parts)
            yield Source(place, under.joinpath(*parts), opener, archive.encoding, in_archive=True)
