"""Compiled loops, and running them on every core."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import DTypeLike

from relatum.core.arrays import Array
from relatum.core.kernel_cache import KernelCache
from relatum.core.locks import PerProcess, hold_at_fork

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

CORES: int = numba.config.NUMBA_NUM_THREADS

_local = threading.local()
hold_at_fork(global_compiler_lock)


def kernel(function: F) -> F:
    """Compile `function` at its first call, keep the code on disk, and run it without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # No folder can be written to, so each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(F, compiled)


def is_new(compiled: Any) -> bool:
    """Whether a kernel has yet to be compiled, and will then be kept on disk."""
    return isinstance(compiled._cache, KernelCache) and compiled._cache.is_empty()


def scratch(name: str, size: int, dtype: DTypeLike) -> Array:
    """This thread's zeroed work array, for a kernel that leaves it zeroed."""
    array: Array | None = _local.__dict__.get(name)
    if array is None or len(array) < size:
        array = _local.__dict__[name] = np.zeros(size, dtype)
    return array


def in_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` of each item, in order, on all cores.

    The caller works too, and waits only for helpers that have begun, so a busy pool cannot block it.
    """
    if len(items) < 2 or CORES == 1:
        return [function(item) for item in items]
    waiting, results = deque(range(len(items))), {}

    def work() -> None:
        try:
            while (i := _take(waiting)) is not None:
                results[i] = function(items[i])
        finally:
            waiting.clear()

    helpers = [_pool.get().submit(work) for _ in range(min(CORES, len(items)) - 1)]
    try:
        work()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[i] for i in range(len(items))]


def _take(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def spans(count: int, least: int) -> list[slice]:
    """Cut `range(count)` into a few slices for each core, of `least` items or more."""
    step = max(least, -(-count // (4 * CORES)))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def _new_pool() -> Any:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(CORES - 1, "relatum")


_pool = PerProcess(_new_pool)  # The threads are kept between calls, so that their scratch arrays are reused.
