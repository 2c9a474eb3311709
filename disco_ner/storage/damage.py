"""Turning the many errors that a damaged folder or checkpoint can raise into one clear message."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

from safetensors import SafetensorError

from disco_ner.core import DiscoError

_SYMPTOMS = (
    *(ValueError, LookupError, TypeError, AttributeError, RuntimeError, OverflowError),
    *(FileNotFoundError, SafetensorError),
)


@contextmanager
def reported_as(message: str) -> Iterator[None]:
    try:
        yield
    except _SYMPTOMS:
        raise DiscoError(message) from None


def checked(file: Path, checksum: int | None) -> bytes:
    """The file's bytes, within `reported_as`. What an earlier release stored may have no checksum."""
    if checksum not in (None, crc32(content := file.read_bytes())):
        raise ValueError
    return content
