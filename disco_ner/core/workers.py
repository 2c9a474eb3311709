"""Mapping a function over a stream on several processes, in order and with bounded memory."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from disco_ner.core.errors import DiscoError

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int, prepare: Callable[[], None]
) -> Iterator[Result]:
    """Each process calls `prepare` once, and holds one item at a time. None starts before it has work."""
    # A forked process shares the weights and starts at once, but only Linux forks safely.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    busy: deque[Connection] = deque()
    processes: list[Any] = []
    try:
        for item in items:
            if len(processes) < jobs:
                ours, theirs = context.Pipe()
                processes.append(
                    context.Process(target=_serve, args=(work, prepare, theirs, [*busy, ours]), daemon=True)
                )
                processes[-1].start()
                theirs.close()
                done = []
            else:
                done = [_answer(ours := busy.popleft())]
            with suppress(ConnectionError):  # the missing answer will report it
                ours.send(item)
            busy.append(ours)
            yield from done
        while busy:
            yield _answer(busy.popleft())
    finally:
        for process in processes:
            process.terminate()
            process.join()


def _serve(
    work: Callable[[Any], Any],
    prepare: Callable[[], None],
    connection: Connection,
    inherited: list[Connection],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for other in inherited:  # or this process would outlive a parent that is killed
        other.close()
    prepare()
    with suppress(EOFError, ConnectionError):
        while True:
            item = connection.recv()
            try:
                answer = work(item)
            except Exception as error:
                answer = error
            connection.send(answer)


def _answer(connection: Connection) -> Any:
    try:
        answer = connection.recv()
    except (EOFError, ConnectionError):
        raise DiscoError("A worker process died, perhaps for lack of memory. Lower --jobs.") from None
    if isinstance(answer, Exception):
        raise answer
    return answer
