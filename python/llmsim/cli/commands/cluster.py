"""`llmsim cluster expect`, `score`, `record` and `history`."""

from collections.abc import Iterator
from typing import Any

from llmsim import cluster
from llmsim._workflows.cluster import report
from llmsim._workflows.cluster.history import record_row
from llmsim.cli.command import Command, Family
from llmsim.cli.flags import CASE_FLAGS, CASES, OUTPUT, QUESTION, Flag

_FAMILY = Family("cluster", "Score a real cluster against a healthy one, and keep its history.")
_CLUSTER = "cluster"
_HISTORY = "history"
_RECORD = "llmsim cluster record measured.csv --provider acme --cluster east"

_RESULT_FLAGS = {
    **CASE_FLAGS,
    "files": CASE_FLAGS["files"]._replace(
        group=_CLUSTER, help="YAML files of runs, tables, logs or benchmark results"
    ),
    "system": Flag(_CLUSTER, "SYSTEM", "a catalogue name or a path (default: the files')"),
    "gpus": Flag(_CLUSTER, "N", "its size (default: the files', or one scale-up domain)"),
    "engine": Flag(CASES, "ENGINE", "a catalogue name or a path, for the rows of tables"),
}
_DB = Flag(_HISTORY, "PATH_OR_URL", "SQLite or PostgreSQL (default: $LLMSIM_DB, llmsim-history.db)")


def _scorecard_rows(card: cluster.Scorecard) -> Iterator[dict[str, Any]]:
    """The parts, then the composites and the whole."""
    blank = dict.fromkeys([*vars(card.axes[0]), "grade", "warnings"])
    yield from (blank | vars(part) for part in card.axes + card.profiles)
    yield blank | {"name": "axes", "score": card.axis_score}
    yield blank | {"name": "profiles", "score": card.profile_score}
    whole = {"name": "total", "score": card.score, "grade": card.grade, "warnings": card.warnings}
    yield blank | whole


COMMANDS = (
    Command(
        cluster.expect,
        examples=("llmsim cluster expect --system h100-sxm --gpus 64",),
        rows=lambda expectations: map(vars, expectations.rows),
        report=report.expectations_report,
        flags={"gpus": Flag(QUESTION, "N", "the cluster's size (default: one scale-up domain)")},
        family=_FAMILY,
    ),
    Command(
        cluster.score,
        examples=("llmsim cluster score measured.csv --gpus 8 --save-system ours.yaml",),
        rows=_scorecard_rows,
        report=report.scorecard_report,
        flags={
            **_RESULT_FLAGS,
            "save_system": Flag(OUTPUT, "FILE", "save the cluster as it is, for plan and frontier"),
        },
        family=_FAMILY,
    ),
    Command(
        cluster.record,
        examples=(f"{_RECORD} --date 2026-03-02",),
        rows=lambda recorded: [record_row(recorded) | {"added": recorded.added}],
        report=report.recorded_report,
        flags={
            **_RESULT_FLAGS,
            "provider": Flag(_HISTORY, "NAME", "who runs the cluster (default: the YAML's)"),
            "cluster": Flag(_HISTORY, "NAME", "its name (default: the YAML's)"),
            "date": Flag(_HISTORY, "YYYY-MM-DD", "of the results (default: the YAML's, or today)"),
            "db": _DB,
        },
        family=_FAMILY,
    ),
    Command(
        cluster.history,
        examples=(f"{_RECORD} &&\n    llmsim cluster history --provider acme --plot trends.svg",),
        rows=lambda history: map(record_row, history.records),
        report=report.history_report,
        flags={
            "provider": Flag(_HISTORY, "NAME", "only this provider"),
            "cluster": Flag(_HISTORY, "NAME", "only clusters of this name"),
            "db": _DB,
        },
        family=_FAMILY,
        alarms=lambda history: (f"regression: {each}" for each in history.regressions),
    ),
)
