"""The files in a zip or tar archive. Nothing is ever extracted to disk."""

import io
import lzma
import re
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from disco_ner.core import DiscoError, limits

Opener = Callable[[], IO[bytes]]

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError, OSError),
)
_NAME_IS_UTF8 = 0x800


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE.search(name))


def members(name: str, stream: IO[bytes]) -> list[tuple[bytes, Opener]]:
    """Each file's name as stored, and a function that opens it. The caller must leave `stream` open."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    with unpacking(name):
        if name.lower().endswith(".zip"):
            zipped = zipfile.ZipFile(stream)
            weakref.finalize(zipped, stream.close)
            files = [member for member in zipped.infolist() if not member.filename.endswith("/")]
            check_expansion(name, size, sum(member.file_size for member in files))
            return [
                (
                    m.filename.encode("utf-8" if m.flag_bits & _NAME_IS_UTF8 else "cp437"),
                    partial(zipped.open, m),
                )
                for m in files
            ]
        found: list[tuple[bytes, Opener]] = []
        total = 0
        with stream, tarfile.open(fileobj=stream, encoding="utf-8") as tar:
            for member in tar:
                total += member.size + tarfile.BLOCKSIZE
                check_expansion(name, size, total)
                if total > limits.TAR:
                    raise DiscoError(
                        f"{name}: a tar archive may hold {limits.TAR:,} bytes. Unpack it yourself."
                    )
                if member.isfile() and (content := tar.extractfile(member)):
                    found.append(
                        (member.name.encode(errors="surrogateescape"), partial(io.BytesIO, content.read()))
                    )
        return found


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.ALWAYS_EXPANDED, limits.EXPANSION * packed):
        raise DiscoError(
            f"{name}: it unpacks to over {limits.EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it yourself."
        )


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise DiscoError(
            f"{name}: the archive is damaged or encrypted. Download it again, or unpack it yourself."
        ) from None
