"""The text output of nvbandwidth: each test's matrix, its SUM line, or both."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from llmsim._base.errors import InputError

_TEST = r"(\w*(?:device|host|_to_)\w*)"
_RUNNING = re.compile(rf"\bRunning {_TEST}\.\s*$")
_SUM = re.compile(rf"\bSUM {_TEST}(.*)")
_TITLE = re.compile(r"\((row|column)\).*\((GB/s|ns)\)")
_DEVICE = re.compile(r"\bDevice (\d{1,4}): ([^(]+)")
_BUFFER = re.compile(r"\bnvbandwidth\s.*(?:-b|--bufferSize)[ =](\d{1,6})\b")
_PREFIX = re.compile(r"^\s*(\d+:|\[\d+,\d+\]<stdout>:)")
_CELL = re.compile(r"\d{1,12}\.\d+|N/A")


@dataclass
class BandwidthTest:
    """One test case. Its figures are GB/s, or ns for a latency."""

    line: int
    name: str
    columns: int = 0
    cells: dict[tuple[int, int], float] = field(default_factory=dict)
    """By row and column, without those that were not measured."""
    total: float | None = None


@dataclass
class BandwidthLog:
    """All that a log holds."""

    tests: list[BandwidthTest] = field(default_factory=list)
    gpus: dict[int, str] = field(default_factory=dict)
    buffer_mib: int | None = None
    """From the command line, if the log includes it."""


def is_own(line: str) -> bool:
    """Whether a line starts or sums a test."""
    return bool(_RUNNING.search(line) or _SUM.search(line))


def parse(path: Path, lines: list[str]) -> BandwidthLog:
    """The log's contents, with no tests if it is no such log."""
    log = BandwidthLog()
    lines = [_PREFIX.sub("", line) for line in lines]
    for number, line in enumerate(lines, 1):
        last = log.tests[-1] if log.tests else None
        if match := _RUNNING.search(line):
            log.tests.append(BandwidthTest(number, match[1]))
        elif match := _SUM.search(line):
            if not re.fullmatch(r"\s+\d{1,12}\.\d\d+\s*", match[2]):
                raise InputError(f"{path}:{number}: this SUM line is broken or cut short")
            if last is None or last.name != match[1] or last.total is not None:
                log.tests.append(BandwidthTest(number, match[1]))
            log.tests[-1].total = float(match[2])
        elif _TITLE.search(line) and last and not last.columns and last.total is None:
            _read_matrix(path, lines, number, last)
        elif match := _DEVICE.search(line):
            log.gpus[int(match[1])] = match[2].strip()
        elif match := _BUFFER.search(line):
            log.buffer_mib = int(match[1])
    return log


def _read_matrix(path: Path, lines: list[str], title: int, test: BandwidthTest) -> None:
    """Reads what is under line `title`: the columns' numbers, then rows that start with theirs."""
    header = lines[title].split() if title < len(lines) else []
    test.columns = len(header)
    rows = 0
    for number, line in enumerate(lines[title + 1 :], title + 2):
        label, *cells = line.split() or [""]
        if not label.isdecimal():
            break
        if len(cells) != test.columns or not all(map(_CELL.fullmatch, cells)):
            raise InputError(
                f"{path}:{number}: this row of {test.name} is broken or cut short; "
                f"it needs {test.columns} figures"
            )
        for column, cell in enumerate(cells):
            if cell != "N/A" and float(cell) > 0:
                test.cells[rows, column] = float(cell)
        rows += 1
    if rows < (test.columns if test.name.startswith("device_to_device") else 1):
        raise InputError(f"{path}:{title + 1 + rows}: the matrix of {test.name} is cut short")
