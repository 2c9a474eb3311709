"""One file, and the one place where bytes become text."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from bs4 import UnicodeDammit

from disco_ner.core import DiscoError, limits
from disco_ner.io import archives
from disco_ner.io.file_names import name_of
from disco_ner.io.notices import Notices

_HEAD_BYTES = 1 << 16
# An XML declaration that can be read as ASCII is no UTF-16's, and Windows' own files claim to be Latin-1.
_DECLARED = re.compile(rb"""\A\s*<\?xml[^>]*encoding=["'](?!utf|iso-8859-1["'])([\w-]+)""", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n|\r|\n")


class UnreadableError(DiscoError):
    """A file cannot be opened."""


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
        return name_of(str(self.path.with_suffix("")))

    @contextmanager
    def reading(self) -> Iterator[IO[bytes]]:
        """The open file. Within the block, damage to its archive is reported as such."""
        with self._reading(), self.open() as stream:
            yield stream

    def data(self) -> bytes:
        data = bytearray()
        with self.reading() as stream:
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
            raise self._not_text(encoding)
        return text

    def head(self) -> str:
        """The first lines, for telling formats apart."""
        try:
            return self._decode(self._first_lines(), leniently=True)[0]
        except UnreadableError:  # reading reports it, where it can be skipped
            return ""

    def lines(self, notices: Notices) -> Iterator[tuple[str, str]]:
        """Each line that is not blank, with its place as `file:line`, streamed."""
        for number, line in enumerate(self.stream(notices), 1):
            if (line := line.removeprefix("\ufeff").rstrip("\r\n")).strip():
                yield f"{self}:{number}", line

    def stream(self, notices: Notices) -> Iterator[str]:
        """Each line with its line end as stored."""
        head, encoding = self._decode(self._first_lines())
        if head.count("\0") > len(head) // 4:  # a database's export may hold a stray one
            raise self._not_text(encoding)
        # ASCII says nothing of the rest, so the first line that has more decides. Till then, bytes are kept.
        waiting = self.encoding is None and encoding == "utf-8" and self._first_lines().isascii()
        self._note(encoding, notices)
        number, decided = 0, not waiting
        with (
            self._reading(),
            io.TextIOWrapper(self.open(), "latin-1" if waiting else encoding, newline="") as stream,
        ):
            try:
                for number, line in enumerate(iter(partial(stream.readline, limits.LINE + 1), ""), 1):
                    if len(line) > limits.LINE:
                        raise DiscoError(
                            f"{self}:{number}: a line may have {limits.LINE:,} characters. Part this one."
                        )
                    if waiting and not line.isascii():
                        if not decided:
                            decided, encoding = True, self._decode(line.encode("latin-1"))[1]
                            self._note(encoding, notices)
                        line = line.encode("latin-1").decode(encoding)
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError:
                raise DiscoError(
                    f"{self}: the file stops being {encoding} at or after line {max(1, number)}. "
                    "Name its encoding with --encoding, such as cp1252."
                ) from None

    def _not_text(self, encoding: str) -> DiscoError:
        return DiscoError(
            f"{self}: this is not text, or not {encoding}. Save it as UTF-8, or pass --encoding."
        )

    def _reading(self) -> AbstractContextManager[None]:
        return archives.unpacking(self.name) if self.in_archive else nullcontext()

    def _first_lines(self) -> bytes:
        with self.reading() as stream:
            lines = stream.read(_HEAD_BYTES) + stream.readline(limits.LINE)
        if b"\0" not in lines[:_HEAD_BYTES] or len(lines) < _HEAD_BYTES:
            return lines
        lines = lines[: len(lines) // 2 * 2]  # in UTF-16, that may have cut a character or an emoji in two
        while any(0xD8 <= byte <= 0xDB for byte in lines[-2:]):
            lines = lines[:-2]
        return lines

    def _decode(self, data: bytes, *, leniently: bool = False) -> tuple[str, str]:
        if not data:
            return "", "utf-8"
        if self.encoding is None:
            declared = [name.decode() for name in _DECLARED.findall(data, 0, 200)]
            guess = UnicodeDammit(data, user_encodings=["utf-8", *declared, "cp1252"])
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


def member_name(stored: bytes) -> str:
    """Decode the name of a file in an archive.

    A Mac writes such names in UTF-8 without saying so, and Windows in its old code page.
    """
    name = UnicodeDammit(stored, user_encodings=["utf-8", "cp437"]).unicode_markup
    return unicodedata.normalize("NFC", name or "")
