"""The log that one node leaves of one job of `cluster run`: its tools' output, in marked parts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from llmsim._base.errors import InputError
from llmsim._readers.results import collectives, nccl
from llmsim._readers.results.documents import Record, UnusableError, json_records
from llmsim._readers.tables import parse_table

_MARK = "@llmsim "
_GPU = re.compile(r"(\d+), (\S+), (.+), ([^,]+), ([^,]+)")
_STEP = re.compile(r" iteration +(\d+)/ *\d+ \|.* elapsed time per iteration \(ms\): ([\d.]+)")
_COMPLAINT = re.compile(r"error|fail|out of memory|not found", re.IGNORECASE)
_LONGEST_CAUSE = 160


class Figure(NamedTuple):
    """As the core's `LoggedFigure` has it."""

    gpu: str
    what: str
    size: float
    value: float


@dataclass
class NodeLog:
    """What can be trusted in a log, and what went wrong."""

    path: Path
    node: str = ""
    gpus: dict[str, str] = field(default_factory=dict)
    """By its index, each one's label, which holds its UUID: a container numbers GPUs afresh."""
    products: set[str] = field(default_factory=set)
    """The driver's names for them."""
    figures: list[Figure] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class _Part(NamedTuple):
    kind: str
    words: list[str]
    lines: list[str]


def read_node_log(path: Path) -> NodeLog:
    """A part that cannot be used is a fault, and the other parts still count."""
    log = NodeLog(path)
    parts = _parts(path.read_text(encoding="utf-8-sig", errors="replace"))
    for part in parts[:-1]:  # Only the next mark shows that a part is whole.
        try:
            log.figures += [*_READERS[part.kind](log, part)] if part.kind in _READERS else []
        except (InputError, UnusableError) as error:
            log.faults.append(re.sub(rf"^{re.escape(str(path))}(:\d+)?: ", "", str(error)))
        except (ValueError, LookupError):
            log.faults.append(f"the log's part '{part.kind}' is damaged")
    if cause := _ending(parts):
        log.faults.insert(0, cause)
    return log


def _parts(text: str) -> list[_Part]:
    parts = [_Part("output", [], [])]
    for line in map(str.rstrip, text.split("\n")):
        if line.startswith(_MARK):
            kind, *words = line.removeprefix(_MARK).split()
            parts.append(_Part(kind, words, []))
        else:
            parts[-1].lines.append(line)
    return parts


def _ending(parts: list[_Part]) -> str:
    """Why the script did not end well, if it did not."""
    marks = {part.kind: " ".join(part.words) for part in parts}
    if "fault" in marks:
        return marks["fault"]
    if marks.get("end") == "0":
        return ""
    said = [line for part in parts if part.kind not in ("gpus", "table") for line in part.lines]
    how = f"it ended with status {marks['end']}" if "end" in marks else "it was cut short"
    return how + _last_words(said)


def _last_words(lines: list[str]) -> str:
    said = [line.strip() for line in lines if _COMPLAINT.search(line)]
    return f": {said[-1][:_LONGEST_CAUSE]}" if said else ""


def _positive(text: str | float) -> float:
    if not 1e-9 < (value := float(text)) < 1e15:
        raise ValueError
    return value


def _node(log: NodeLog, part: _Part) -> Iterator[Figure]:
    log.node = " ".join(part.words)
    yield from ()


def _gpus(log: NodeLog, part: _Part) -> Iterator[Figure]:
    when, clock = part.words
    rows = [row.groups() for row in map(_GPU.fullmatch, part.lines) if row]
    if when == "after" and len(rows) < len(log.gpus):
        log.faults.append(f"only {len(rows)} of its {len(log.gpus)} GPUs answered afterwards")
    for index, uuid, product, *counts in rows:
        log.gpus[index] = f"GPU {index} ({uuid[:12]})"
        log.products.add(product)
        if all(map(str.isdecimal, counts)):  # Not `[N/A]`.
            yield Figure(log.gpus[index], f"ecc_{when}", _positive(clock), sum(map(int, counts)))


def _microbench(log: NodeLog, part: _Part) -> Iterator[Figure]:
    index, status = part.words
    if status != "0" or any("FAILED" in line for line in part.lines):
        said = [line for line in part.lines if "FAILED" in line] or part.lines
        cause = _last_words(said) or f": status {status}"
        raise UnusableError(f"{log.gpus[index]} failed the microbenchmarks{cause}")
    yield from ()


def _table(log: NodeLog, part: _Part) -> Iterator[Figure]:
    index, name = part.words
    if name not in ("gemm.csv", "copy.csv"):
        return
    table = parse_table(str(log.path), "\n".join(part.lines))
    rows = [dict(zip(table.columns, cells, strict=False)) for _, cells in table.rows]
    if name == "gemm.csv":
        squares = [row for row in rows if row["m"] == row["n"] == row["k"]]
        timed = [(f"{r['dtype']}_matmul_us", r["m"], r) for r in squares if r["dtype"] != "nvfp4"]
    else:
        copies = sorted((r for r in rows if r["op"] == "hbm_copy"), key=lambda r: int(r["bytes"]))
        timed = [("hbm_copy_us", row["bytes"], row) for row in copies[-1:]]
    if not timed:
        raise UnusableError(f"{name} of {log.gpus[index]} lacks the case that is scored")
    for what, size, row in timed:
        yield Figure(log.gpus[index], what, _positive(size), _positive(row["measured_us"]))


def _all_reduce(log: NodeLog, part: _Part) -> Iterator[Figure]:
    gpus, mebibytes = map(int, part.words)
    runs = nccl.parse(log.path, part.lines)
    if not runs or runs[-1].rows[-1].bytes < mebibytes << 20:
        raise UnusableError("all_reduce_perf did not reach its largest size")
    if (ranks := collectives.identify(runs[-1]).gpus) != gpus:
        raise UnusableError(f"all_reduce_perf joined {ranks} of {gpus} GPUs; build it with MPI=1")
    for row in runs[-1].rows:
        yield Figure("", "bus_gb_per_s", row.bytes, _positive(row.out_of_place.busbw_gb_s))


def _training(_: NodeLog, part: _Part) -> Iterator[Figure]:
    steps = {int(found[1]): found[2] for found in map(_STEP.search, part.lines) if found}
    if len(steps) < int(part.words[0]):
        raise UnusableError(f"Megatron reported {len(steps)} of {part.words[0]} steps")
    for step, time in steps.items():
        yield Figure("", "step_ms", step, _positive(time))


def _serving(log: NodeLog, part: _Part) -> Iterator[Figure]:
    batch, requests = map(int, part.words)
    result = next(iter(json_records(log.path, "\n".join(part.lines))), Record(log.path, 0, {}))
    if (served := result.count("completed") or 0) < requests:
        raise UnusableError(f"vLLM served {served} of {requests} requests at batch {batch}")
    yield Figure("", "requests_per_s", batch, _positive(result.number("request_throughput")))
    yield Figure("", "p99_latency_ms", batch, _positive(result.number("p99_e2el_ms")))


_READERS: dict[str, Callable[[NodeLog, _Part], Iterator[Figure]]] = {
    "node": _node,
    "gpus": _gpus,
    "microbench": _microbench,
    "table": _table,
    "all-reduce": _all_reduce,
    "training": _training,
    "serving": _serving,
}
