"""Reads a run's logs, and has the core turn them into a file of runs and a list of outliers."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from llmsim import _core
from llmsim._base.errors import warn
from llmsim._base.files import check_spared
from llmsim._base.wording import printable
from llmsim._commands.asking import ask
from llmsim._readers.results.names import system_of
from llmsim._readers.suite_log import NodeLog, read_node_log
from llmsim._readers.tables import CaseTable
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import Job, Plan
from llmsim._workflows.cluster.suite.records import Outlier

RUNS = "runs.yaml"
_COLUMNS = ("test", "repeat", "job", "node", "gpu", "what", "size", "value")
_OF_SLURM = ("srun", "slurmstepd")
_NO_CAUSE = "it was cut short"


class Outcome(NamedTuple):
    """What a job left."""

    job: Job
    logs: list[NodeLog]
    reason: str | None
    """Why it failed."""


def outcome_of(folder: Folder, job: Job) -> Outcome:
    """The logs alone decide, so a later process comes to the same answer."""
    place = folder.logs(job.name)
    paths = (place / f"{rank}.log" for rank in range(len(job.nodes)))
    logs = [read_node_log(path) for path in paths if path.is_file()]
    faults = [(log.node, fault) for log in logs for fault in log.faults[:1]]
    if len(logs) == len(job.nodes) and not faults:
        return Outcome(job, logs, None)
    # The other nodes are cut short once one has failed.
    node, fault = min(faults, key=lambda each: each[1].startswith(_NO_CAUSE), default=("", ""))
    if not fault or fault.startswith(_NO_CAUSE):
        fault = _scheduler_says(place) or fault or "it left no log"
    return Outcome(job, logs, f"on {node}, {fault}" if node else fault)


def _scheduler_says(place: Path) -> str:
    log = place / "scheduler.log"
    lines = log.read_text(errors="replace").strip().splitlines() if log.is_file() else []
    # Our own note is best, and then srun's first error.
    return min(
        lines, key=lambda line: (line.startswith(_OF_SLURM), "error" not in line), default=""
    )


def find(folder: Folder, plan: Plan, outcomes: Sequence[Outcome]) -> tuple[bool, list[Outlier]]:
    """Writes the file of runs, and says whether it holds any."""
    rows = tuple((0, tuple(map(str, row))) for each in outcomes for row in _observations(each))
    request = plan.request
    table = CaseTable("logs", _COLUMNS, rows)
    found = ask("suite_findings", request.keywords, request.settings, tables=[table]).result
    _warn_of_gaps(plan, [log for each in outcomes for log in each.logs])
    if found["runs"]:
        check_spared(folder.path / RUNS, "--output")
        entries = [
            f"  - {{{', '.join(f'{k}: {v:.6g}' for k, v in run['figures'].items())}}}"
            f"  # {run['name']}\n"
            for run in found["runs"]
        ]
        folder.write(RUNS, _heading(folder, plan) + "".join(entries))
    return bool(found["runs"]), [Outlier(**each) for each in found["outliers"]]


def _observations(outcome: Outcome) -> Iterator[tuple[object, ...]]:
    job = outcome.job
    for log in outcome.logs:
        for gpu, *figure in log.figures:
            shared = not gpu and job.test.name == "pair"
            for node in [each.node for each in outcome.logs] if shared else [log.node]:
                yield job.test.name, job.repeat, job.name, node, gpu, *figure


def _warn_of_gaps(plan: Plan, logs: Sequence[NodeLog]) -> None:
    for product in sorted({product for log in logs for product in log.products}):
        system = system_of(product)
        if plan.system in _core.system_names() and system not in (None, plan.system):
            warn(f"the GPUs are {product}, as in {system}, but are scored as {plan.system}")
    if any(log.gpus and not any(f.what == "ecc_before" for f in log.figures) for log in logs):
        warn("some GPUs count no ECC errors, so none of their runs can be rejected for those")


def _heading(folder: Folder, plan: Plan) -> str:
    system = str(plan.request.keywords["system"])
    labels = {
        "system": str(Path(system).absolute()) if Path(system).is_file() else system,
        "gpus": plan.gpus,
        "serving_engine": plan.serving_engine,
        "date": folder.saved.date,
    }
    flags = [word for setting in plan.question()["set"] for word in ("--set", setting)]
    command = printable(shlex.join(["llmsim", "cluster", "score", RUNS, *flags]))
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in labels.items())
    return f"# To score these again: {command}\nversion: 1\n{''.join(lines)}runs:\n"
