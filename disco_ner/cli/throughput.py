"""Settings of the whole process that suit a long run. Only the command, which owns it, makes them."""

import ctypes
import gc
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's names for them
_KEPT = 16 << 20


def for_throughput() -> None:
    """Call this once the models are loaded."""
    gc.freeze()  # or each full collection walks through all of torch, and forked workers copy it
    gc.set_threshold(50_000)
    if platform.libc_ver()[0] == "glibc":  # it would hand each batch's memory back, and fault it in again
        for parameter, size in ((_MMAP_THRESHOLD, _KEPT), (_TRIM_THRESHOLD, 2 * _KEPT)):
            ctypes.CDLL(None).mallopt(parameter, size)


def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    from joblib import cpu_count

    return cpu_count()
