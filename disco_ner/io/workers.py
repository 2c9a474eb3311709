"""Mapping a function over a stream on several processes, in order and with bounded memory."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, islice
from threading import Thread
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from disco_ner.core import DiscoError

Item = TypeVar("Item")

_work: Callable[[Any], Any]
"""In a worker, the function. It holds a model, so it is sent once and not with each item."""


def in_order(work: Callable[[Any], Any], items: Iterable[Any], jobs: int) -> Iterator[Any]:
    """`map(work, items)` on up to `jobs` processes.

    The executor's own map would read all the items at once. This takes only two ahead for each process, so
    that none waits while the caller writes.
    """
    # A forked process shares the weights and starts at once, but only Linux forks safely.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    first = list(islice(items := iter(items), jobs))  # the pool starts all its processes at once
    busy: deque[Future[Any]] = deque()
    try:
        with ProcessPoolExecutor(len(first) or 1, context, _start, (work,)) as pool:
            for item in chain(first, items):
                done = [busy.popleft().result()] if len(busy) == 2 * jobs else []
                busy.append(pool.submit(_do, item))
                yield from done
            yield from (future.result() for future in busy)
    except BrokenExecutor:
        raise DiscoError("A worker process died, perhaps for lack of memory. Lower --jobs.") from None


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each made on another thread while the one before is in use, as by a GPU."""
    with ThreadPoolExecutor(1) as thread:
        coming: Future[list[Item]] = thread.submit(list, islice(items, 1))
        while ready := coming.result():
            coming = thread.submit(list, islice(items, 1))
            yield from ready


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    threadpool_limits(1, "blas")  # or NumPy's threads in each worker would spin on the others' cores
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _end_with(parent: Any) -> None:
    """End this worker when its parent ends, which it would otherwise outlive if the parent is killed."""
    parent.join()
    os._exit(1)


def _do(item: Any) -> Any:
    """Work on one item. Ctrl-C ends it and all that wait. An idle worker leaves Ctrl-C to the parent."""
    global _work
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return _work(item)
    except KeyboardInterrupt:
        _work = _refuse
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _refuse(_: Any) -> None:
    raise KeyboardInterrupt
