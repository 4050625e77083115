"""Works out which collective an nccl-tests run timed, and on how many GPUs."""

import math
from dataclasses import dataclass

from llmsim._readers.results.documents import UnusableError
from llmsim._readers.results.nccl import NcclRun

# busbw is algbw x factor x (n - 1) / n on n ranks (doc/PERFORMANCE.md of nccl-tests).
_BUS_FACTORS = {"all_reduce": 2, "all_gather": 1, "reduce_scatter": 1, "alltoall": 1}
_MOST_GPUS = 1 << 20


@dataclass(frozen=True)
class Collective:
    """What a run timed."""

    op: str
    gpus: int
    inferred: tuple[str, ...]
    """Which of `operation` and `GPU count` follow from the figures, since the log omits them."""


def identify(run: NcclRun) -> Collective:
    """Raises UnusableError for a run that is wrong, ambiguous, or of another operation."""
    _check(run)
    programs = [run.program] if run.program else _programs_like(run)
    fitting = [program for program in programs if _gpu_counts(run, program)]
    if len(fitting) > 1:
        raise UnusableError(
            f"it could be {' or '.join(fitting)}; put the program's name above it, "
            f"as in '# {fitting[0]}_perf'"
        )
    if not fitting:
        raise UnusableError(f"its figures do not fit {run.program or 'any known collective'}")
    program = fitting[0]
    if program not in _BUS_FACTORS:
        raise UnusableError(f"{program} is not predicted")

    counts = _gpu_counts(run, program)
    listed = max(run.ranks, default=-1) + 1
    if listed not in counts and len(counts) > 1:
        raise UnusableError(
            "its figures do not fix the GPU count; keep the last '# Rank' line above it"
        )
    stated = {"operation": bool(run.program), "GPU count": listed in counts}
    return Collective(
        op=program.replace("alltoall", "all_to_all"),
        gpus=listed if listed in counts else counts[0],
        inferred=tuple(name for name, known in stated.items() if not known),
    )


def _check(run: NcclRun) -> None:
    timings = [timing for row in run.rows for timing in (row.out_of_place, row.in_place)]
    # An old log's column is a rounding error, far below 1 in a sound run.
    if run.failed or any(not (timing.wrong or 0) < 1 for timing in timings):
        raise UnusableError("it reports wrong values, so its times cannot be trusted")
    if run.program and run.program not in _BUS_FACTORS:
        raise UnusableError(f"{run.program} is not predicted")
    if any(row.rooted for row in run.rows):
        raise UnusableError("operations with a root are not predicted")
    if any(rank.group for rank in run.ranks.values()):
        raise UnusableError("it splits its GPUs into groups that run at once")
    if "cputime" in run.header:
        raise UnusableError("it reports the CPU's time; run it without -C")
    if not any(timing.busbw_gb_s for timing in timings) and len(run.ranks) <= 1:
        raise UnusableError("its bus bandwidth is 0, as on a single GPU")


def _programs_like(run: NcclRun) -> list[str]:
    """Only alltoall and sendrecv leave their in-place results unchecked."""
    row = run.rows[-1]
    split = row.chunks > 1
    exchange = "sendrecv" if row.reduces and not split else "alltoall"
    if row.in_place.wrong is None and row.out_of_place.wrong is not None:
        return [exchange]
    program = ("reduce_scatter" if split else "all_reduce") if row.reduces else "all_gather"
    if row.in_place.wrong is not None or program == "reduce_scatter":
        return [program]
    return [program, exchange]


def _gpu_counts(run: NcclRun, program: str) -> range:
    """The counts that agree with every row, within the rounding of its bandwidths."""
    low, high = 0.0, math.inf  # Bounds on busbw / algbw.
    for timing in (row.out_of_place for row in run.rows):
        algbw, busbw = timing.algbw_gb_s, timing.busbw_gb_s
        algbw_off, busbw_off = timing.rounding_gb_s
        low = max(low, (busbw - busbw_off) / (algbw + algbw_off))
        if algbw > algbw_off:
            high = min(high, (busbw + busbw_off) / (algbw - algbw_off))
    if program == "sendrecv":
        return range(2, _MOST_GPUS if low <= 1 <= high else 0)

    def ranks(ratio: float) -> float:
        factor = _BUS_FACTORS[program]
        return factor / (factor - ratio) if ratio < factor else _MOST_GPUS

    if low >= _BUS_FACTORS[program]:
        return range(0)
    counts = range(max(2, math.ceil(ranks(low))), math.floor(ranks(high)) + 1)
    chunks = run.rows[-1].chunks
    if chunks == 1:
        return counts if program in ("all_reduce", "alltoall") else range(0)
    return range(chunks, chunks + 1) if chunks in counts and program != "all_reduce" else range(0)
