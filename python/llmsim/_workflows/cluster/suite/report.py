"""What people read of a run of the tests."""

import shlex
from collections.abc import Iterator, Sequence

from llmsim._base.wording import counted
from llmsim._views.blocks import Block, Bullets, Table
from llmsim._workflows.cluster.report import scorecard_report
from llmsim._workflows.cluster.suite.plan import COMPARED
from llmsim._workflows.cluster.suite.records import SuiteJob, SuiteRun

_MOST_NAMES = 4
_MOST_ITEMS = 10


def abridged(names: Sequence[str]) -> str:
    """The first few."""
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def about(seconds: float) -> str:
    """A time that rests on assumptions."""
    return f"about {_rough(seconds)}"


def _rough(seconds: float) -> str:
    return f"{seconds / 3600:.1f} h" if seconds >= 5400 else f"{max(1, round(seconds / 60))} min"


def cost_words(likely_usd: float | None, most_usd: float | None, whose: str) -> str:
    """What provisioning will cost."""
    if likely_usd is None or most_usd is None:
        return "Its cost is NOT KNOWN: neither the module nor the system has a rental price."
    return (
        f"At the {whose} price it will cost about ${likely_usd:,.0f}, "
        f"or ${most_usd:,.0f} if every job hangs."
    )


def run_report(run: SuiteRun) -> Iterator[Block]:
    """What is wrong comes first."""
    if run.action == "cleaned":
        yield f"The run in {run.folder} has no jobs and no resources left."
        return
    yield from _planned(run) if run.action == "planned" else _ran(run)
    if run.skipped:
        yield f"Not run: {'; '.join(run.skipped)}."


def _planned(run: SuiteRun) -> Iterator[Block]:
    tests: dict[str, list[SuiteJob]] = {}
    for job in run.jobs:
        tests.setdefault(job.test, []).append(job)
    rows = [
        (name, f"{len(jobs):,}", f"{len(job.nodes):,}", _rough(job.likely_s), job.command)
        for name, jobs in tests.items()
        for job in jobs[:1]
    ]
    yield Table(
        f"The {run.level} level on {run.gpus:,} x {run.system} ({run.on}): "
        f"{counted(len(run.jobs), 'job')}, {about(run.likely_s or 0)}",
        ("test", "jobs", "nodes", "each", "command"),
        "<>>>~",
        rows,
    )
    if run.likely_usd is not None:
        yield (
            cost_words(run.likely_usd, run.most_usd, "catalogue's")
            + " A cloud may charge several times that; a real run shows the module's own price."
        )
    files = f"The jobs are in {run.folder}/jobs." if run.folder else "--output DIR writes the jobs."
    yield f"Nothing was run. {files}"


def _ran(run: SuiteRun) -> Iterator[Block]:
    failed = [job for job in run.jobs if job.status == "failed"]
    compared = run.gpus > 1 and any(
        job.test in COMPARED and job.status == "passed" for job in run.jobs
    )
    yield (
        f"{len(run.jobs) - len(failed):,} of {counted(len(run.jobs), 'job')} passed. "
        + ("No GPU or node is out of line. " if compared and not run.outliers else "")
        + f"The logs are in {run.folder}/logs."
    )
    if run.outliers:
        yield Bullets("Out of line", _first([str(each) for each in run.outliers]))
    if failed:
        by_reason: dict[str | None, list[str]] = {}
        for job in failed:
            by_reason.setdefault(job.reason, []).append(job.name)
        yield Bullets(
            f"Failed; to try these again, add --output {shlex.quote(run.folder or '')}",
            _first([f"{abridged(names)}: {reason}" for reason, names in by_reason.items()]),
        )
    if run.scorecard is not None:
        yield from scorecard_report(run.scorecard)
    if run.recorded:
        yield f"Recorded as {run.recorded}."


def _first(items: Sequence[str]) -> list[str]:
    more = len(items) - _MOST_ITEMS
    return [*items[:_MOST_ITEMS], *([f"and {more:,} more, which --format json lists"] * (more > 0))]
