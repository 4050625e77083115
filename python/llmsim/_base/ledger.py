"""What one run of a command has read and means to write, so that no output replaces an input.

No reader has to report here: Python's files come from the audit event `open`, and the core's from
its `ReadLog`.
"""

# ruff: noqa: PTH109, PTH113, PTH116, PTH117, PTH118

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from stat import S_ISREG
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path  # Slow to import, and most runs do without it.


class ChartWarning(UserWarning):
    """A run has its answer, but a chart that it was to save is missing."""


class Ledger:
    """The inputs and outputs of one run."""

    def __init__(self) -> None:
        self._core_reads = _core.ReadLog()
        self._inputs: set[str] = set()
        self._unchecked: set[str] = set()
        self._outputs: list[tuple[str, Path]] = []
        """Each one's flag and path."""

    def note_input(self, path: str | bytes | os.PathLike[str]) -> None:
        """Count a file as read."""
        name = os.fsdecode(path)
        if not os.path.isabs(name):
            name = os.path.join(os.getcwd(), name)  # Not `abspath`, which misreads `link/..`.
        if name not in self._inputs:
            self._inputs.add(name)
            self._unchecked.add(name)

    def inputs(self) -> set[str]:
        """The absolute paths of all that was read so far."""
        for path in self._core_reads.take():
            self.note_input(path)
        return self._inputs

    def claim(self, path: Path, flag: str) -> None:
        """Count a file as an output. Refuses it if it is an input, or another output."""
        self.release(path, flag)
        if identity := _identity(path):
            for other_flag, other in self._outputs:
                if _identity(other) == identity:
                    raise InputError(
                        f"{flag}: '{path}' is also written by {other_flag}; name another file"
                    )
        self._outputs.append((flag, path))
        self._unchecked = set(self.inputs())
        self.check()

    def release(self, path: Path, flag: str) -> None:
        """Undo a claim."""
        self._outputs = [output for output in self._outputs if output != (flag, path)]

    def check(self) -> None:
        """Refuse an output that has been read since it was claimed."""
        self.inputs()
        if not (self._outputs and self._unchecked):
            return
        read = {_identity(path) for path in self._unchecked if os.path.isfile(path)}
        for flag, path in self._outputs:
            if _identity(path) in read:
                raise InputError(f"{flag}: '{path}' is one of the inputs; name another file")
        self._unchecked.clear()


_current: ContextVar[Ledger | None] = ContextVar("ledger", default=None)
_earlier_inputs: set[str] = set()
"""Of the runs that have answered. A result may save its chart long after its run."""


def current_ledger() -> Ledger:
    """The running command's or, outside any, one that holds the inputs of all earlier runs."""
    if (ledger := _current.get()) is None:
        ledger = Ledger()
        ledger.inputs().update(_earlier_inputs)
    return ledger


def check_outputs() -> None:
    """Before long work, refuse an output that the running command has read by now."""
    if (ledger := _current.get()) is not None:
        ledger.check()


def is_running() -> bool:
    """Whether a command is."""
    return _current.get() is not None


@contextmanager
def run() -> Iterator[Ledger]:
    """One run of a command. A command that another calls is part of that one's run."""
    _listen()
    ledger = _current.get() or Ledger()
    with _under(ledger):
        yield ledger
    _earlier_inputs.update(ledger.inputs())


def tell(ledger: Ledger, progress: Callable[[float], object] | None, done: float) -> None:
    """Pass on a word of progress. Long work stops here if it has read one of its outputs."""
    ledger.check()
    if progress is not None:
        with _under(None):  # What the caller's own code reads is no input.
            progress(done)


@contextmanager
def _under(ledger: Ledger | None) -> Iterator[None]:
    token = _current.set(ledger)
    try:
        yield
    finally:
        _current.reset(token)


@functools.cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and (ledger := _current.get()) is not None:
        path, _, flags = details
        if not isinstance(path, int) and flags & os.O_ACCMODE == os.O_RDONLY:
            with suppress(OSError, ValueError):  # The `open` will say what is wrong with the path.
                ledger.note_input(path)


def _identity(path: str | Path) -> object:
    """The same for every path to a file, or to where one will be. None for a pipe or a device."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if S_ISREG(status.st_mode) else None
