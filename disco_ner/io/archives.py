"""The files in a zip or tar archive, and compressed files. An archive is checked whole before any is read."""

import bz2
import errno
import gzip
import io
import lzma
import re
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from disco_ner.core import DiscoError, limits

Opener = Callable[[], IO[bytes]]

COMPRESSIONS: Mapping[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_SIGNATURES: Mapping[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError, OSError, KeyError),
)
_NAME_IS_UTF8, _ZIP_ENTRY = 0x800, b"PK\x01\x02"
_BLOCK = 1 << 20


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE.search(name))


def decompressed(opener: Opener, suffix: str) -> IO[bytes]:
    stream = _opened(COMPRESSIONS[suffix], packed := opener())
    weakref.finalize(stream, packed.close)
    return stream


def _opened(codec: Any, packed: IO[bytes]) -> IO[bytes]:
    stream = codec.open(packed)
    if codec is not gzip:  # they would take a damaged second stream for trailing rubbish, and end in silence
        stream._buffer.raw._trailing_error = ()
    return stream


def members(name: str, stream: IO[bytes]) -> list[tuple[bytes, Opener]]:
    """Each file's name as stored, and a function that opens it. The caller must leave `stream` open."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    with unpacking(name):
        return (_of_zip if name.lower().endswith(".zip") else _of_tar)(name, stream, size)


def _of_zip(name: str, stream: IO[bytes], size: int) -> list[tuple[bytes, Opener]]:
    zipped = zipfile.ZipFile(stream)
    weakref.finalize(zipped, stream.close)
    check_expansion(name, size, sum(member.file_size for member in zipped.infolist()))
    # A damaged length makes one entry of the directory swallow those after it.
    if zipped.testzip() or any(_ZIP_ENTRY in member.comment + member.extra for member in zipped.infolist()):
        raise zipfile.BadZipFile
    return [
        (m.filename.encode("utf-8" if m.flag_bits & _NAME_IS_UTF8 else "cp437"), partial(zipped.open, m))
        for m in zipped.infolist()
        if not m.filename.endswith("/")
    ]


def _of_tar(name: str, stream: IO[bytes], size: int) -> list[tuple[bytes, Opener]]:
    """A compressed one cannot be read out of order, so it is unpacked into a nameless temporary file."""
    opening = stream.read(8)
    stream.seek(0)
    if codec := next((codec for sign, codec in _SIGNATURES.items() if opening.startswith(sign)), None):
        with stream, _opened(codec, stream) as unpacked:
            stream = TemporaryFile()  # noqa: SIM115
            for block in iter(partial(unpacked.read, _BLOCK), b""):  # the checksum is at the very end
                stream.write(block)
                check_expansion(name, size, stream.tell())
        stream.seek(0)
    tar = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    weakref.finalize(tar, stream.close)
    files = [member for member in tar if member.isfile() or member.islnk() or member.issym()]
    check_expansion(name, size, sum(member.size for member in files))
    # tarfile takes a damaged or missing header for the end. The true end is blocks of zeros.
    stream.seek(tar.offset)
    rest = [not block.strip(b"\0") for block in iter(partial(stream.read, _BLOCK), b"")]
    if not all(rest) or stream.tell() < tar.offset + tarfile.BLOCKSIZE:
        raise tarfile.TarError
    return [
        (member.name.encode(errors="surrogateescape"), partial(_extracted, tar, member))
        for member in files
        if not member.issym() or _leads_to_a_file(tar, member)
    ]


def _leads_to_a_file(tar: tarfile.TarFile, link: tarfile.TarInfo) -> bool:
    with suppress(KeyError, RecursionError):
        return bool(tar.extractfile(link))
    return False


def _extracted(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    stream = tar.extractfile(member)
    assert stream
    return stream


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
    except _DAMAGE as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise DiscoError(f"{name}: there is no room to unpack it. Set TMPDIR to a larger disk.") from None
        raise DiscoError(
            f"{name}: the archive is damaged or encrypted. Download it again, or unpack it yourself."
        ) from None
