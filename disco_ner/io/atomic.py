"""Writing a file or folder so that a failure, or a kill at any moment, leaves the old one or the new."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from secrets import token_hex
from typing import IO

from filelock import FileLock, Timeout

from disco_ner.core import DiscoError

_DRAFT, _INCOMING, _LOCK = ".draft", ".incoming", ".lock"


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """Keep other runs from writing this file or folder. Blocks may nest, and a kill frees the lock."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    home = target.parent if os.access(target.parent, os.W_OK) else _home(target)
    lock = FileLock(file := home / f".{target.name}{_LOCK}", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DiscoError(f"Another run is writing {target}. Wait for it, or name another output.") from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows deletes it on release
                file.unlink()
        lock.release()


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """Not tempfile's: on Windows, what is made in such a folder stays private wherever it is moved."""
    tidy(target)
    scratch = _home(target) / f".{target.name}.{token_hex(4)}{_DRAFT}"
    scratch.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def is_vacant(folder: Path) -> bool:
    """Whether there is nothing at this path, or an empty folder."""
    return not folder.exists() or (folder.is_dir() and all(f.suffix == _LOCK for f in folder.iterdir()))


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Give a path to build a file or folder at, and move it to `target` if the block succeeds.

    A folder's entries join those that `target` already has, replacing any of the same name. They first move
    together into a hidden folder within it, and then into place one by one. If a kill stops that halfway,
    `current` still finds the new version of each.
    """
    target = target.resolve()
    with locked(target), _scratch(target) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            # Without a sync, a power cut could leave an empty file in the old one's place.
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())
        if scratch.parent == target:
            draft.rename(target / _INCOMING)
            _settle(target)
        else:
            _replace(draft, target)


def current(folder: Path, name: str) -> Path:
    """The path of a folder's entry, which after a kill may still be in the hidden folder of `staged`."""
    return waiting if (waiting := folder / _INCOMING / name).exists() else folder / name


def is_unsettled(folder: Path) -> bool:
    """Whether a kill stopped `staged` while it was moving this folder's new entries into place."""
    return (folder / _INCOMING).is_dir()


def tidy(target: Path) -> None:
    """Delete what killed runs left half-written, and publish what they had finished. Lock it first."""
    target = target.resolve()
    _settle(target)
    for draft in _home(target).glob(f".{escape(target.name)}.{'?' * 8}{_DRAFT}"):
        shutil.rmtree(draft)


def _home(target: Path) -> Path:
    return target if target.is_dir() else target.parent  # a folder may be a mount of its own


def _settle(folder: Path) -> None:
    if is_unsettled(folder):
        incoming = folder / _INCOMING
        for entry in list(incoming.iterdir()):
            _replace(entry, folder / entry.name)
        incoming.rmdir()


def _replace(new: Path, old: Path) -> None:
    if old.exists():
        shutil.copymode(old, new)  # notes that were private stay so
    new.replace(old)


@contextmanager
def output_stream(target: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears once it is whole, or else standard output."""
    if target is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif target.is_dir():
        raise DiscoError(f"{target} is a folder. Name a file, such as {target / 'out.jsonl'}.")
    elif is_stream(target):
        with target.open("wb") as stream:
            yield stream
    else:
        with staged(target) as draft, draft.open("wb") as stream:
            yield stream


def is_stream(target: str | Path) -> bool:
    """Whether this is `-`, a device or a named pipe, which must not be replaced."""
    path = Path(target)
    return str(target) == "-" or (path.exists() and not path.is_file() and not path.is_dir())
