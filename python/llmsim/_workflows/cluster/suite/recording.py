"""Scores a run's file, adds it to the history, and looks there for regressions."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, TypeVar

from llmsim._base.errors import InputError, warn
from llmsim._workflows.cluster.database import locate
from llmsim._workflows.cluster.history import history
from llmsim._workflows.cluster.record import checked_name, record
from llmsim._workflows.cluster.score import score
from llmsim._workflows.cluster.suite.findings import RUNS
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import Plan
from llmsim._workflows.cluster.suite.records import SuiteRun

_Run = TypeVar("_Run", bound=SuiteRun)
_LABELS = ("provider", "cluster")


def check_history(own: Mapping[str, Any]) -> bool:
    """Whether to record. A database that cannot be used is found now, and not after hours."""
    for key in _LABELS:
        if own[key] is not None:
            checked_name(own[key], f"--{key}")
    if find_spec("sqlalchemy") is None and all(own[key] is None for key in (*_LABELS, "db")):
        warn("the result will not be recorded, since llmsim's extra 'history' is not installed")
        return False
    database = locate(own["db"])
    from llmsim._workflows.cluster import store

    store.check(database)
    return True


def scored(run: _Run, folder: Folder, plan: Plan, own: Mapping[str, Any] | None) -> _Run:
    """With its scorecard and, given the flags of a history, its record. A refusal is an error."""
    module, file = plan.request.module, folder.path.absolute() / RUNS
    try:
        run = replace(run, scorecard=score(file, set=plan.question()["set"]))
        if own is None:
            return run
        # A provisioned cluster has a new name each time, and would have no past.
        usual = (module.name, plan.system) if module else (plan.request.on, folder.saved.cluster)
        where = {key: own[key] or name for key, name in zip(_LABELS, usual, strict=True)}
        held = record(file, set=plan.question()["set"], db=own["db"], **where)
        run = replace(run, recorded=f"{held.provider} / {held.cluster} in {held.database}")
        falls = history(db=own["db"], **where).regressions
        ours = (fall for fall in falls if (fall.system, fall.gpus) == (run.system, run.gpus))
        return replace(run, regressions=tuple(ours))
    except InputError as error:
        step = "scored" if run.scorecard is None else "recorded"
        return replace(run, errors=(*run.errors, f"the run was not {step}: {error}"))
