"""Running a command: messages go to standard error, and a user's mistake is one line."""

import errno
import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, NoReturn

from disco_ner.core import DiscoError, log

FAILED, SKIPPED_SOME, INTERRUPTED, PIPE_CLOSED = 1, 3, 130, 141
"""Exit statuses. Typer gives 2 for a wrong flag."""


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    logging.getLogger("bs4").addHandler(logging.NullHandler())  # its warning names no file; ours does
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: log.warning("%s", message)
            yield
    finally:
        log.removeHandler(handler)


def run(command: Callable[[], object]) -> None:
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are cleared away
    try:
        with _messages_on_stderr():
            in_one_line(command)()
    finally:
        signal.signal(signal.SIGTERM, earlier)


def in_one_line(command: Callable[..., object]) -> Callable[..., None]:
    """Wrap a command so that any expected failure prints one line, and exits with the right status.

    Each command is wrapped as well as the whole app, since Typer would end in silence on Ctrl-C or a closed
    pipe.
    """

    @wraps(command)
    def wrapped(**arguments: Any) -> None:
        resumable = "resume" in arguments and arguments["output"] not in (None, "-")
        again = " Repeat the command with --resume to go on." if resumable else ""
        try:
            command(**arguments)
            sys.stdout.flush()
        except DiscoError as error:
            stop(f"Error: {error}", FAILED)
        except KeyboardInterrupt:
            stop(f"Interrupted.{again}", INTERRUPTED)
        except MemoryError:
            stop(f"Error: there is not enough memory. Free some, or lower any --jobs.{again}", FAILED)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                place = f"{error.filename}: " if error.filename else ""
                stop(f"Error: {place}{error.strerror or error}.", FAILED)
            _abandon_standard_output()
            if error.errno == errno.EPIPE:
                stop("Stopped: the pipe was closed before all of the output was written.", PIPE_CLOSED)
            place = arguments.get("output") or "the output"
            stop(f"Error: cannot write {place}: {error.strerror}. Free some space.{again}", FAILED)

    return wrapped


def stop(line: str, status: int) -> NoReturn:
    print(line, file=sys.stderr)
    raise SystemExit(status) from None


def _abandon_standard_output() -> None:
    """Discard what is left to print, or Python would fail again when it flushes standard output at exit."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
