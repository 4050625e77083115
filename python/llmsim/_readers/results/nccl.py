"""Logs of nccl-tests: whole or in part, in old or new columns, with any prefix on a line."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from llmsim._base.errors import InputError

_ELEMENT_BYTES = {
    **dict.fromkeys(["int8", "uint8", "f8e4m3", "f8e5m2", "fp8_e4m3", "fp8_e5m2"], 1),
    **dict.fromkeys(["half", "bfloat16"], 2),
    **dict.fromkeys(["int32", "uint32", "float"], 4),
    **dict.fromkeys(["int64", "uint64", "double"], 8),
}
_ROW = re.compile(rf"(?:^|[\s:\]])(\d{{1,18}})\s+(\d{{1,18}})\s+({'|'.join(_ELEMENT_BYTES)})\b(.*)")
_START_OF_ROW = re.compile(r"\s*(\S+:\s*)?\d+(\s+\d+(\s+\w+)?)?\s*")
_BANDWIDTHS = re.compile(r"(\s(\d+\.\d\d|\d{4}\.\d) +(\d+\.\d\d|\d{4}\.\d|\d{5,6})\b.*){2}")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d.*")
_HEADER = re.compile(r"#\s+size\s+count\s+type\b")
_RANK = re.compile(
    r"#\s+Rank\s+(\d{1,7})\s+(?:Group\s+(\d{1,7})\s+)?Pid\s+\S+\s+on\s+(\S+)\s+device\s+\d+"
    r"\s*(?:\[.*?\])?(.*)"
)
_PROGRAM = re.compile(
    r"\b(all_reduce|all_gather|reduce_scatter|alltoallv?|sendrecv|broadcast|reduce|gather|scatter"
    r"|hypercube)_perf"
)
_VERDICT = re.compile(r"# Out of bounds values\s*:\s*(\d+)")
_TIMES = ("time", "cputime")
_FIGURES = 4  # Time, algbw, busbw and the check: once out of place, and once in place.
_WITH_ITERATIONS = 8  # -I 1 adds four statistics to each.


@dataclass(frozen=True)
class Timing:
    """One size, out of place or in place."""

    time_us: float
    algbw_gb_s: float
    busbw_gb_s: float
    wrong: float | None
    """Wrong elements or, in old logs, the largest rounding error. None if unchecked."""
    rounding_gb_s: tuple[float, float]
    """How far algbw and busbw may be off. Larger figures are printed with fewer decimals."""


@dataclass(frozen=True)
class Row:
    """One line of results."""

    line: int
    bytes: int
    chunks: int
    """The size over the bytes of `count` elements: the ranks, where each has its own part."""
    reduces: bool
    rooted: bool
    out_of_place: Timing
    in_place: Timing


@dataclass(frozen=True)
class Rank:
    """One line of the list of devices."""

    group: int
    host: str
    gpu: str


@dataclass
class NcclRun:
    """One table of results, with what the log says before and after it."""

    program: str = ""
    """As in `alltoall`; empty if the log does not name it."""
    ranks: dict[int, Rank] = field(default_factory=dict)
    header: str = ""
    rows: list[Row] = field(default_factory=list)
    garbled: list[int] = field(default_factory=list)
    """Lines of results that NCCL's own messages broke into."""
    failed: bool = False
    """Whether the closing line counts wrong values."""


def parse(path: Path, lines: list[str]) -> list[NcclRun]:
    """The runs in a log, in order; none if it is no such log."""
    if not any(map(is_own, lines)):
        return []
    runs: list[NcclRun] = []
    upcoming = NcclRun()  # Gathers the lines that come before a run's first row.
    for number, line in enumerate(lines, 1):
        if match := _ROW.search(line):
            if not runs or upcoming.header or upcoming.ranks or _restarts(runs[-1], int(match[1])):
                runs.append(upcoming)
                upcoming = NcclRun()
            if "NCCL " in line:
                runs[-1].garbled.append(number)
            elif int(match[2]):  # A size below one element for each rank is printed as 0.
                runs[-1].rows.append(_row(path, number, match, runs[-1].header))
        elif match := _RANK.search(line):
            upcoming.ranks[int(match[1])] = Rank(int(match[2] or 0), match[3], match[4].strip())
        elif _HEADER.search(line):
            upcoming.header = line
        elif (match := _VERDICT.search(line)) and runs:
            runs[-1].failed |= match[1] != "0"
        elif (match := _PROGRAM.search(line)) and "concluded" not in line:
            upcoming.program = match[1]

    last = max(number for number, line in enumerate(lines, 1) if line.strip())
    if upcoming.header or upcoming.ranks:
        raise InputError(f"{path}:{last}: the nccl-tests log ends before its run has a result")
    follows_row = any(row.line == last - 1 for run in runs for row in run.rows)
    if follows_row and _START_OF_ROW.fullmatch(lines[last - 1]):
        raise InputError(f"{path}:{last}: this row of nccl-tests is cut short; remove it")
    return [run for run in runs if run.rows]


def is_own(line: str) -> bool:
    """Whether a line is its own. Two counts and a type are not enough: a matmul has those too."""
    row = _ROW.search(line)
    return bool(_HEADER.search(line) or _RANK.search(line) or (row and _BANDWIDTHS.search(row[4])))


def _restarts(run: NcclRun, size: int) -> bool:
    """Excerpts without headers part where the sizes start again. One run may also cycle."""
    return not run.header and bool(run.rows) and size <= run.rows[-1].bytes


def _shape(header: str, cells: int) -> tuple[int, int]:
    """How many figures a row has, and which of them is the time in place."""
    columns = [word for word in header.split() if word != "timestamp"]
    times = [index for index, word in enumerate(columns) if word in _TIMES]
    if len(times) == 2:
        return len(columns) - times[0], times[1] - times[0]
    half = _WITH_ITERATIONS if cells >= 2 * _WITH_ITERATIONS else _FIGURES
    return 2 * half, half


def _row(path: Path, number: int, match: re.Match[str], header: str) -> Row:
    size, count = int(match[1]), int(match[2])
    cells = _TIMESTAMP.sub("", match[4]).split()
    # Old logs have the columns `redop` and `root` only for operations that use them.
    reduction = cells.pop(0) if cells and cells[0].isalpha() else "none"
    figures, second = _shape(header, len(cells))
    root = cells.pop(0) if cells[:1] == ["-1"] or len(cells) > figures else "-1"
    try:
        if len(cells) != figures:
            raise ValueError
        out_of_place, in_place = _timing(cells[:second]), _timing(cells[second:])
    except ValueError:
        raise InputError(
            f"{path}:{number}: this row of nccl-tests is broken or cut short; it needs a time, "
            "two bandwidths and a check, out of place and in place"
        ) from None
    algbw_gb_s = size / out_of_place.time_us / 1000
    if not math.isclose(algbw_gb_s, out_of_place.algbw_gb_s, rel_tol=0.05, abs_tol=0.01):
        raise InputError(
            f"{path}:{number}: size over time is {algbw_gb_s:.2f} GB/s, but algbw says "
            f"{out_of_place.algbw_gb_s:.2f}; remove the row"
        )
    chunks = round(size / (count * _ELEMENT_BYTES[match[3]]))
    return Row(number, size, chunks, reduction != "none", root != "-1", out_of_place, in_place)


def _timing(cells: list[str]) -> Timing:
    *timed, check = cells[:_FIGURES] or [""]
    time_us, algbw, busbw = map(float, timed)
    if not (time_us > 0 and all(0 <= value < math.inf for value in (time_us, algbw, busbw))):
        raise ValueError
    wrong = None if check == "N/A" else float(check)
    return Timing(time_us, algbw, busbw, wrong, (_rounding(timed[1]), _rounding(timed[2])))


def _rounding(cell: str) -> float:
    """Just over half of the last digit."""
    return 0.501 * 10.0 ** -len(cell.partition(".")[2])
