"""The finished cells of a sweep, kept beside its output until that is written.

A journal is JSON Lines: a header that says what was asked, then a line for each cell.
"""

import fcntl
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination
from llmsim._workflows.sweep.cell import Answer, point_columns
from llmsim._workflows.sweep.grid import Grid
from llmsim._workflows.sweep.inputs import digest_of, input_digests

_FORMAT = "llmsim sweep journal"
_VERSION = 1


class Journal:
    """An open journal."""

    def __init__(self, path: Path, file: BinaryIO, grid: Grid, header: dict[str, Any]) -> None:
        self._path = path
        self._file = file
        self.answers: dict[int, Answer] = {}
        """By the cell's place in the grid, those of earlier runs."""
        file.seek(0)
        first = file.readline()
        if not first.endswith(b"\n") and _line(header).startswith(first):
            file.truncate(0)
            self._append(header)
            return
        if difference := _difference(_parsed(first), header):
            raise InputError(f"{path}: {difference}; delete it to start again")
        self._read_cells(len(grid), len(point_columns(grid.command)))

    def add(self, index: int, answer: Answer) -> None:
        """Keep a cell, even if the process is killed next."""
        self._append({"cell": index, "answer": answer})

    def _read_cells(self, cells: int, columns: int) -> None:
        end = self._file.tell()
        for number, line in enumerate(self._file, 2):
            if not line.endswith(b"\n"):
                break  # The run ended in the middle of it.
            match _parsed(line):
                case {"cell": int(index), "answer": answer} if index in range(cells) and _is_answer(
                    answer, columns
                ):
                    self.answers[index] = answer
                case _:
                    raise InputError(
                        f"{self._path}: line {number} is damaged; delete the line, or the file"
                    )
            end += len(line)
        self._file.truncate(end)

    def _append(self, record: dict[str, Any]) -> None:
        try:
            self._file.write(_line(record))
            self._file.flush()
        except OSError as error:
            raise _cannot_write(self._path, error) from None


@contextmanager
def journal_beside(output: Path, grid: Grid) -> Iterator[Journal]:
    """The output's journal, which is deleted if the block ends without an exception."""
    header = _header(grid)  # It reads every input, also those that only a worker will use.
    path = check_destination(output.with_name(f"{output.name}.journal"), "--output")
    try:
        file = path.open("a+b")
    except OSError as error:
        raise _cannot_write(path, error) from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"--output: another sweep is writing '{output}'") from None
        except OSError:
            pass  # Some network file systems have no locks.
        yield Journal(path, file, grid, header)
        path.unlink(missing_ok=True)


def _header(grid: Grid) -> dict[str, Any]:
    return {
        "format": _FORMAT,
        "version": _VERSION,
        "llmsim": _core.__version__,
        "build": digest_of(Path(_core.__file__)),  # It holds the catalogue and the constants.
        "grid": hashlib.sha256(_line(vars(grid))).hexdigest(),
        "files": dict(sorted(input_digests(grid).items())),
    }


def _difference(found: Any, header: dict[str, Any]) -> str | None:
    if not isinstance(found, dict) or found.get("format") != _FORMAT:
        return "is not the journal of a sweep"
    if found.get("version") != _VERSION or not isinstance(found.get("files"), dict):
        return f"is not in version {_VERSION} of the journal's format"
    if found.get("llmsim") != header["llmsim"]:
        return f"was written by llmsim {found.get('llmsim')}, and this is {header['llmsim']}"
    if found.get("build") != header["build"]:
        return "was written by another build of llmsim"
    if found.get("grid") != header["grid"]:
        return "is of another grid, which only its own command resumes"
    for name in found["files"] | header["files"]:
        if found["files"].get(name) != header["files"].get(name):
            return f"was written before {name} changed"
    return None


def _is_answer(answer: object, columns: int) -> bool:
    if not isinstance(answer, list):
        return isinstance(answer, str)
    return bool(answer) and all(isinstance(row, list) and len(row) == columns for row in answer)


def _line(record: dict[str, Any]) -> bytes:
    return f"{json.dumps(record)}\n".encode()


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"--output: cannot write '{path}': {error.strerror}")
