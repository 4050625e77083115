"""`llmsim sweep`."""

from functools import wraps
from inspect import Parameter, Signature
from typing import Any

import llmsim
from llmsim._workflows.sweep.cell import COMMANDS, keywords_of
from llmsim._workflows.sweep.report import sweep_report
from llmsim.cli.command import Command
from llmsim.cli.commands import estimate, frontier, train
from llmsim.cli.flags import OUTPUT, SHARED_FLAGS, Flag

_SWEEP = "sweep"
_WORKERS = "workers"

_OWN_FLAGS = {
    "command": Flag(
        _SWEEP, "COMMAND", "to run in each cell: frontier (default), estimate or train"
    ),
    "scenario": SHARED_FLAGS["scenario"]._replace(group=_SWEEP),
    "vary": Flag(_SWEEP, "PATH=A,B", "values of any field that --set changes", several=True),
    "set": Flag(_SWEEP, "PATH=VALUE", "change a field in every cell"),
    "ignore_key": SHARED_FLAGS["ignore_key"]._replace(group=_SWEEP),
    "all_points": Flag(_SWEEP, "", "a row for each point of a cell (default: only its best)"),
    "output": Flag(OUTPUT, "FILE", ".csv or .parquet; an interrupted sweep resumes"),
    "threads": Flag(_WORKERS, "N", "cells at once (default: one a core)"),
    "scheduler": Flag(
        _WORKERS, "ADDRESS", "of a Dask cluster, whose workers must reach your files"
    ),
}


def _grid_flags() -> dict[str, Flag]:
    """The flags of the commands, each as the first that has it describes it."""
    flags: dict[str, Flag] = {}
    for name, module in zip(COMMANDS, (frontier, estimate, train), strict=True):
        described = {**SHARED_FLAGS, **module.COMMAND.flags}
        group = f"{'more ' if flags else ''}flags of {name}, each with one value or several"
        for key in keywords_of(name):
            flags.setdefault(key, described[key]._replace(group=group, several=True))
    return flags


_FLAGS = _OWN_FLAGS | _grid_flags()


@wraps(llmsim.sweep)
def _sweep(**keywords: Any) -> llmsim.Sweep:
    return llmsim.sweep(**keywords)


# The parser finds the flags in a signature, where `sweep` has `**keywords`.
vars(_sweep)["__signature__"] = Signature(
    [Parameter(key, Parameter.KEYWORD_ONLY, default=None) for key in _FLAGS]
)

COMMAND = Command(
    _sweep,
    examples=(
        "llmsim sweep --model qwen3-32b --system h200-sxm b200-sxm --isl 1k 8k --osl 1k \\\n"
        "    --gpus 8 --max-ttft 1s --vary gpu.hbm_bandwidth=4.8TB/s,9.6TB/s --output out.csv",
        "llmsim sweep --command estimate --model llama-3.3-70b --system h200-sxm --isl 1k \\\n"
        "    --osl 1k --tp 2 4 8 --concurrency 1 16 256",
    ),
    rows=lambda result: result.rows,
    report=sweep_report,
    flags=_FLAGS,
    shows_progress=True,
)
