"""A pipe that can be looked into before it is read, without being held in memory."""

import io
from typing import IO, Any

from disco_ner.core import DiscoError

_KEPT_BYTES = 16 << 20


class Pipe:
    """A stream that can be opened again from its start, until more than its first 16 MB have been read."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name, self._stream = name, stream
        self._kept = bytearray()
        self._taken = 0

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Reading(self))

    def read(self, at: int, size: int) -> bytes:
        if at < len(self._kept):
            return bytes(self._kept[at : at + size])
        if at < self._taken:
            raise DiscoError(f"{self._name} is too long to be read twice. Save it as a file, and name that.")
        data = self._stream.read(size)
        if len(self._kept) < _KEPT_BYTES:
            self._kept += data
        self._taken += len(data)
        return data


class _Reading(io.RawIOBase):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe, self._at = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(self._at, len(buffer))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
