"""Running a command: messages go to standard error, and a user's mistake is one line."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from disco_ner.core.errors import DiscoError


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    log, handler = logging.getLogger("disco_ner"), logging.StreamHandler()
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
    with _messages_on_stderr():
        try:
            command()
        except DiscoError as error:
            message = str(error)
        except OSError as error:
            message = (
                f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
            )
        else:
            return
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(1)
