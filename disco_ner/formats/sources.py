"""The files of a corpus, wherever they lie, and the one place where bytes become text."""

import io
import re
import sys
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from bs4 import UnicodeDammit

from disco_ner.core.errors import DiscoError
from disco_ner.formats.notices import Notices
from disco_ner.formats.streams import Pipe

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_ARCHIVE_DEPTH = 4
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, NotImplementedError, RuntimeError)
_HEAD_BYTES = 1 << 16
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Source:
    """One file. `path` is its place within the corpus, and `name` is what messages call it."""

    name: str
    path: PurePosixPath
    open: Callable[[], IO[bytes]]
    encoding: str | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def id(self) -> str:
        return str(self.path.with_suffix(""))

    def data(self) -> bytes:
        with _unpacking(self.name), self.open() as stream:
            return stream.read()

    def seekable(self) -> IO[bytes]:
        """The file, which the caller closes. Only a pipe is read into memory for this."""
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
        with _unpacking(self.name), io.TextIOWrapper(self.open(), encoding, newline="") as stream:
            try:
                for number, line in enumerate(stream, 1):
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError:
                raise DiscoError(
                    f"{self}: the file stops being {encoding} somewhere after line {number}. "
                    "Name its encoding with --encoding, such as cp1252."
                ) from None

    def _first_lines(self) -> bytes:
        with _unpacking(self.name), self.open() as stream:
            lines = b"".join(stream.readlines(_HEAD_BYTES))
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

    With `unpack`, archives inside it are opened too. Nothing is ever extracted to disk.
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
    return bool(_ARCHIVE.search(source.path.name))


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
    openers: dict[str, Callable[[], IO[bytes]]] = {}
    with _unpacking(archive.name):
        stream = archive.seekable()
        if archive.suffix == ".zip":
            zipped = zipfile.ZipFile(stream)
            weakref.finalize(zipped, stream.close)
            openers = {i.filename: partial(zipped.open, i) for i in zipped.infolist() if not i.is_dir()}
        else:
            with stream, tarfile.open(fileobj=stream) as tar:
                for member in tar:
                    if member.isfile() and (content := tar.extractfile(member)):
                        openers[member.name] = partial(io.BytesIO, content.read())
    for name, opener in openers.items():
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        if parts and not any(map(_hidden, parts)):
            yield Source(f"{archive}/{'/'.join(parts)}", under.joinpath(*parts), opener, archive.encoding)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise DiscoError(
            f"{name}: the archive is damaged or encrypted. Download it again, or unpack it yourself."
        ) from None
