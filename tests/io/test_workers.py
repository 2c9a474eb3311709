import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from disco_ner import DiscoError
from disco_ner.io.workers import ahead, in_order


def test_results_keep_their_order_and_few_items_are_taken_ahead():
    items = itertools.count()
    results = in_order(str, items, 3)
    assert list(itertools.islice(results, 10)) == [str(n) for n in range(10)]
    assert next(items) == 16
    results.close()
    assert not multiprocessing.active_children()


def _blas_threads(_):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_worker_keeps_numpy_to_one_thread():
    with threadpool_limits(2, "blas"):
        assert list(in_order(_blas_threads, [np.ones(1)], 2)) == [{1}]


def test_a_workers_error_or_death_reaches_the_caller():
    with pytest.raises(ValueError, match="literal"):
        list(in_order(int, "12x4", 2))
    with pytest.raises(DiscoError, match="--jobs"):
        list(in_order(os._exit, [1] * 5, 2))


@pytest.mark.skipif(sys.platform != "linux", reason="this needs Linux's signals")
@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_no_worker_goes_on_after_ctrl_c_or_a_kill(send, number):
    script = "import os, time; from disco_ner.io.workers import in_order\n"
    script += "list(in_order(lambda n: (os.write(1, b'%d' % n + bytes([10])), time.sleep(600)), range(9), 2))"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as parent:
        assert sorted(parent.stdout.readline() for _ in range(2)) == [b"0\n", b"1\n"]
        send(parent.pid, number)
        assert parent.communicate(timeout=30)[0] == b""  # the pipe ends only when every worker has


def test_items_are_made_ahead_on_another_thread():
    made = list(ahead((number, threading.get_ident()) for number in range(3)))
    assert [number for number, _ in made] == [0, 1, 2]
    assert made[0][1] != threading.get_ident()
