"""The files of a corpus, wherever they lie, and the one place where bytes become text."""

import io
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from bs4 import UnicodeDammit

from disco_ner.core import limits
from disco_ner.core.errors import DiscoError
from disco_ner.formats import archives
from disco_ner.formats.notices import Notices
from disco_ner.formats.streams import Pipe

_ARCHIVE_DEPTH = 4
_HEAD_BYTES = 1 << 16
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Source:
    """One file. `path` is its place within the corpus, and `name` is what messages call it."""

    name: str
    path: PurePosixPath
    open: Callable[[], IO[bytes]]
    encoding: str | None = None
    in_archive: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def id(self) -> str:
        return str(self.path.with_suffix(""))

    def data(self) -> bytes:
        data = bytearray()
        with self._reading(), self.open() as stream:
            for block in iter(partial(stream.read, 1 << 20), b""):
                data += block
                if len(data) > limits.BYTES_AT_ONCE:
                    raise DiscoError(
                        f"{self}: a file of this kind may have {limits.BYTES_AT_ONCE:,} bytes. Part it, or "
                        "use JSONL, CSV or Parquet, which have no such limit."
                    )
        return bytes(data)

    def seekable(self) -> IO[bytes]:
        """The file, which the caller closes. Only a pipe is read into memory for this."""
        with self._reading():
            stream = self.open()
        return stream if stream.seekable() else io.BytesIO(stream.read())

    def text(self, notices: Notices) -> str:
        """The whole text, with line ends as stored and no byte-order mark."""
        text, encoding = self._decode(self.data())
        self._note(encoding, notices)
        if "\0" in text:
            raise DiscoError(f"{self}: this is not text, or not {encoding}. Save it as UTF-8 text.")
        return text

    def head(self) -> str:
        """The first lines, for telling formats apart."""
        return self._decode(self._first_lines(), leniently=True)[0]

    def lines(self, notices: Notices) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, with its place as `file:line`, streamed."""
        for number, line in enumerate(self.stream(notices), 1):
            if (line := line.removeprefix("\ufeff").rstrip("\r\n")).strip():
                yield f"{self}:{number}", line

    def stream(self, notices: Notices) -> Iterator[str]:
        """Each line with its line end as stored."""
        encoding = self._decode(self._first_lines())[1]
        self._note(encoding, notices)
        number = 0
        with self._reading(), io.TextIOWrapper(self.open(), encoding, newline="") as stream:
            try:
                for number, line in enumerate(iter(partial(stream.readline, limits.LINE + 1), ""), 1):
                    if len(line) > limits.LINE:
                        raise DiscoError(
                            f"{self}:{number}: a line may have {limits.LINE:,} characters. Part this one."
                        )
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError:
                raise DiscoError(
                    f"{self}: the file stops being {encoding} somewhere after line {number}. "
                    "Name its encoding with --encoding, such as cp1252."
                ) from None

    def _reading(self) -> AbstractContextManager[None]:
        return archives.unpacking(self.name) if self.in_archive else nullcontext()

    def _first_lines(self) -> bytes:
        with self._reading(), self.open() as stream:
            lines = stream.read(_HEAD_BYTES) + stream.readline(limits.LINE)
        # Drop half a UTF-16 line end.
        return lines.removesuffix(b"\n") if len(lines) % 2 else lines

    def _decode(self, data: bytes, *, leniently: bool = False) -> tuple[str, str]:
        if not data:
            return "", "utf-8"
        if self.encoding is None:
            guess = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
            if guess.contains_replacement_characters and not leniently:
                raise DiscoError(f"{self}: this is not UTF-8, UTF-16 or Windows-1252 text. Pass --encoding.")
            return guess.unicode_markup or "", guess.original_encoding or "utf-8"
        try:
            return data.decode(self.encoding).removeprefix("\ufeff"), self.encoding
        except (UnicodeError, LookupError):
            raise DiscoError(f"{self}: cannot be read as {self.encoding}. Correct --encoding.") from None

    def _note(self, encoding: str, notices: Notices) -> None:
        if self.encoding is None and encoding != "utf-8":
            notices.add_once(f"files read as {encoding} (--encoding overrides)", self)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this breaks only where a text editor does."""
    return _LINE_END.split(text)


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
    return sorted(found, key=lambda source: source.path)


def is_archive(source: Source) -> bool:
    return archives.is_archive(source.path.name)


def _opener(file: Path) -> Callable[[], IO[bytes]]:
    # A named pipe, as from the shell's <(...), can be read only once.
    return Pipe(str(file), file.open("rb")).open if file.is_fifo() else lambda: file.open("rb")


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
        name = unicodedata.normalize(
            "NFC", replace(archive, encoding=None)._decode(stored, leniently=True)[0]
        )
        parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
        if parts and not any(map(_hidden, parts)):
            place = f"{archive}/{'/'.join(parts)}"
            if parts in seen:
                raise DiscoError(
                    f"{place}: the archive holds two files of this name. Make it again with one."
                )
            seen.add(parts)
            yield Source(place, under.joinpath(*parts), opener, archive.encoding, in_archive=True)
