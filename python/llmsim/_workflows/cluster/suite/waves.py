"""Chooses nodes, and hands a scheduler the jobs, a wave at a time."""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby

from llmsim._base.errors import InputError, warn
from llmsim._base.wording import counted
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import NODE_NAME, Job, Plan
from llmsim._workflows.cluster.suite.programs import ProgramError
from llmsim._workflows.cluster.suite.report import about, abridged
from llmsim._workflows.cluster.suite.scheduler import Node, Scheduler, State
from llmsim._workflows.cluster.suite.stopping import Stop, say

_LONGEST_NAP_S = 15
_OUTAGE_S = 300  # For which a scheduler may fail to answer.
_TELL_AFTER_S = 60
_OVERTIME_S = 120  # A scheduler's own limit comes first.


def choose_nodes(plan: Plan, scheduler: Scheduler, named: Sequence[str]) -> list[str]:
    """Those named, or else the first that are fit, idle ones before busy ones."""
    nodes = [node for node in scheduler.nodes() if NODE_NAME.fullmatch(node.name)]
    if not nodes:
        raise InputError(f"no node of {scheduler.where} has a GPU, so nothing was measured")
    if missing := [name for name in named if name not in {node.name for node in nodes}]:
        raise InputError(f"{scheduler.where} has no node {abridged(missing)} with GPUs")
    if named:
        return list(named)
    unfit = _unfit(nodes, plan.gpus_per_node)
    fit = sorted((node for node in nodes if node.name not in unfit), key=_order)
    if len(fit) < plan.node_count:
        raise InputError(
            f"--gpus: {plan.gpus} take {counted(plan.node_count, 'node')} of "
            f"{plan.gpus_per_node}, and {scheduler.where} has {len(fit)}"
            + (f" ({abridged(list(unfit.values()))})" if unfit else "")
            + "; give fewer --gpus"
        )
    if unfit:
        warn(f"not tested: {abridged(list(unfit.values()))}")
    if len(fit) > plan.node_count:
        say(f"testing {plan.node_count} of {len(fit)} nodes; --gpus or --nodes chooses others")
    chosen = (node._replace(busy=False) for node in fit[: plan.node_count])
    return [node.name for node in sorted(chosen, key=_order)]


def have_joined(plan: Plan, scheduler: Scheduler, named: Sequence[str]) -> bool:
    """Whether enough nodes are fit: of those named, if any are."""
    nodes = [node for node in scheduler.nodes() if node.name in named or not named]
    return len(nodes) - len(_unfit(nodes, plan.gpus_per_node)) >= plan.node_count


def _order(node: Node) -> tuple[bool, str]:
    """With node10 after node9, since neighbours in number tend to share a rack."""
    return node.busy, re.sub(r"\d+", lambda digits: digits[0].zfill(20), node.name)


def _unfit(nodes: Iterable[Node], gpus: int) -> dict[str, str]:
    return {
        node.name: f"{node.name} is {node.trouble}"
        if node.trouble
        else f"{node.name} has {counted(node.gpus, 'GPU')}"
        for node in nodes
        if node.trouble or node.gpus < gpus
    }


def write_job(folder: Folder, scheduler: Scheduler, job: Job) -> str:
    """The name of its file in the folder."""
    name = f"jobs/{job.name}{scheduler.suffix}"
    folder.write(name, scheduler.job_text(job))
    return name


def run_jobs(folder: Folder, scheduler: Scheduler, jobs: Sequence[Job], stop: Stop) -> None:
    """However this ends, the scheduler is told to end the jobs."""
    folder.saved.has_jobs = True
    folder.save()
    try:
        for test, of_test in groupby(jobs, lambda job: job.test):
            waves = [list(wave) for _, wave in groupby(of_test, lambda job: job.wave)]
            count = counted(sum(map(len, waves)), "job")
            say(f"{test.name}: {count}, {about(len(waves) * test.likely_s)}")
            for wave in waves:
                _wait(folder, scheduler, _start(folder, scheduler, wave, stop), stop)
                with suppress(ProgramError):  # Those that were given up; the last try is below.
                    scheduler.cancel()
    finally:
        try:
            cancel_jobs(folder, scheduler)
        except ProgramError as error:
            say(f"warning: jobs may be left ({error}); run: {folder.clean_command}")


def cancel_jobs(folder: Folder, scheduler: Scheduler) -> None:
    """And note that none is left."""
    scheduler.cancel()
    folder.saved.has_jobs = False
    folder.save()


def _start(folder: Folder, scheduler: Scheduler, wave: Sequence[Job], stop: Stop) -> list[Job]:
    started = []
    for job in wave:
        stop.check()
        file = folder.path / write_job(folder, scheduler, job)
        folder.make_way(job.name)
        try:
            scheduler.start(job, file)
            started.append(job)
        except ProgramError as error:
            folder.note(job.name, str(error))
    return started


def _wait(folder: Folder, scheduler: Scheduler, jobs: list[Job], stop: Stop) -> None:
    """Until each job has ended, or has been given up."""
    began = answered = time.monotonic()
    running_since: dict[str, float] = {}
    told = False
    while jobs:
        stop.sleep(min(_LONGEST_NAP_S, 0.05 + (time.monotonic() - began) / 8))
        now = time.monotonic()
        try:
            states = scheduler.states(jobs)
            waits = [state.waiting for state in states.values() if state.waiting]
            unfit = _unfit(scheduler.nodes(), jobs[0].test.gpus_per_node) if waits else {}
        except ProgramError:
            if now - answered > _OUTAGE_S:
                raise
            continue
        answered = now
        if waits and not told and now - began > _TELL_AFTER_S:
            say(f"{counted(len(waits), 'job')} waiting: {waits[0]}")
            told = True
        for job in list(jobs):
            state, why = states.get(job.name), ""
            if state is not None and state.waiting:
                why = _why_not_wait(job, state, unfit, now - began > scheduler.patience_s)
            elif state is not None:
                ran_s = now - running_since.setdefault(job.name, now)
                why = "it ran past its time limit" if ran_s > job.test.limit_s + _OVERTIME_S else ""
            if why:
                folder.note(job.name, why)
            if why or state is None:
                scheduler.collect(job)
                jobs.remove(job)


def _why_not_wait(job: Job, state: State, unfit: dict[str, str], too_long: bool) -> str:
    causes = [unfit[node] for node in job.nodes if node in unfit]
    causes += [state.waiting] if state.hopeless or too_long else []
    return f"it did not start: {causes[0]}" if causes else ""
