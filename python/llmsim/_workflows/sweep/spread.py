"""Spreads cells over an executor."""

import importlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue

from llmsim._base.errors import InputError
from llmsim._workflows.sweep.cell import Answer, Cell, evaluate

MOST_IN_FLIGHT = 1024
_MOST_THREADS = 1024
_PATIENCE_S = 10


def spread(
    cells: Iterable[tuple[int, Cell]], executor: Executor, keep: Callable[[int, Answer], None]
) -> None:
    """Call `keep` on this thread as each cell ends. On an exception, cancel those that wait."""
    in_flight: dict[Future[Answer], int] = {}
    ended: SimpleQueue[Future[Answer]] = SimpleQueue()

    def collect() -> None:
        future = ended.get()
        keep(in_flight.pop(future), future.result())

    try:
        for index, cell in cells:
            future = executor.submit(evaluate, cell)
            in_flight[future] = index
            future.add_done_callback(ended.put)
            while len(in_flight) >= MOST_IN_FLIGHT or not ended.empty():
                collect()
        while in_flight:
            collect()
    finally:
        for future in in_flight:
            future.cancel()


@contextmanager
def open_executor(
    executor: Executor | None, scheduler: str | None, threads: object
) -> Iterator[Executor]:
    """The caller's executor, which is left open, or else one that lasts for the block."""
    ways = {"executor": executor, "--scheduler": scheduler, "--threads": threads}
    if len(given := [name for name, way in ways.items() if way is not None]) > 1:
        raise InputError(f"{given[0]}: give this or {given[1]}, but not both")
    if executor is not None:
        if not isinstance(executor, Executor):
            raise InputError(
                "executor: must be a concurrent.futures.Executor; "
                "for Dask, give client.get_executor()"
            )
        yield executor
    elif scheduler is not None:
        with _dask_executor(scheduler) as remote:
            yield remote
    else:
        with ThreadPoolExecutor(_thread_count(threads)) as pool:
            yield pool


def _thread_count(threads: object) -> int:
    if threads is None:
        return len(os.sched_getaffinity(0))
    text = str(threads).strip()
    if text not in map(str, range(1, _MOST_THREADS + 1)):
        raise InputError(f"--threads: {text!r} must be a whole number from 1 to {_MOST_THREADS:,}")
    return int(text)


@contextmanager
def _dask_executor(address: str) -> Iterator[Executor]:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise InputError(
            "--scheduler: needs Dask; install the extra: pip install 'llmsim[dask]'"
        ) from None
    try:  # First, since a client that has no usable address hangs as it closes.
        distributed.comm.get_address_host_port(address)
    except (ValueError, TypeError, NotImplementedError):
        raise InputError("--scheduler: must be an address, as in tcp://HOST:8786") from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"--scheduler: cannot connect: {_cause(error)}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (CancelledError, ImportError, OSError, distributed.KilledWorker) as error:
            raise InputError(f"--scheduler: the cluster failed: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
