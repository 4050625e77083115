"""The cluster on which a run's jobs go: one that is there, or one that is made and destroyed."""

import datetime
import time
from collections.abc import Collection, Sequence
from typing import Any

from llmsim._base.errors import InputError
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.kubernetes import Kubernetes
from llmsim._workflows.cluster.suite.local import Local
from llmsim._workflows.cluster.suite.plan import Plan, Request
from llmsim._workflows.cluster.suite.programs import ProgramError, in_memory
from llmsim._workflows.cluster.suite.provision import module_of
from llmsim._workflows.cluster.suite.scheduler import Scheduler
from llmsim._workflows.cluster.suite.slurm import Slurm
from llmsim._workflows.cluster.suite.stopping import Stop, say
from llmsim._workflows.cluster.suite.waves import cancel_jobs, choose_nodes, have_joined, run_jobs

_JOINING_S = 15 * 60  # For new nodes to offer their GPUs.


def scheduler_of(
    folder: Folder, request: Request | None, kubeconfig: str | None = None
) -> Scheduler:
    """With no request, one that can only cancel."""
    on = folder.saved.question["on"]
    image, patch = (request.image, request.pod_patch) if request else (None, None)
    if on == "kubernetes":
        return Kubernetes(folder, image, patch, kubeconfig)
    return Slurm(folder, image) if on == "slurm" else Local(folder)


def clean_up(folder: Folder) -> None:
    """End whatever an earlier process may have left."""
    saved = folder.saved
    goes_with_module = saved.question["provision"] and saved.question["on"] == "kubernetes"
    try:
        if saved.has_jobs and not goes_with_module:
            cancel_jobs(folder, scheduler_of(folder, None))
    finally:
        if saved.has_resources:
            with module_of(folder) as module:
                module.destroy()


def run_on_standing(folder: Folder, plan: Plan, done: Collection[str], stop: Stop) -> None:
    """A run that resumes keeps its nodes."""
    scheduler = scheduler_of(folder, plan.request)
    scheduler.connect()
    nodes = choose_nodes(plan, scheduler, folder.saved.nodes or plan.request.nodes)
    _run(folder, plan, scheduler, nodes, done, stop)


def run_on_provisioned(
    folder: Folder, plan: Plan, done: Collection[str], yes: bool, stop: Stop
) -> list[str]:
    """Returns the error of a destroy that fails, so that the results are still scored."""
    errors = []
    with module_of(folder) as module:
        try:
            outputs = module.make(plan, yes, stop)
            with in_memory(
                _output(outputs, "kubeconfig", str, plan.request.on == "kubernetes")
            ) as config:
                scheduler = scheduler_of(folder, plan.request, config)
                named = _output(outputs, "nodes", list, plan.request.on == "slurm")
                more = _output(outputs, "manifests", str, needed=False)
                nodes = _await_nodes(folder, plan, scheduler, list(map(str, named)), more, stop)
                _run(folder, plan, scheduler, nodes, done, stop)
        finally:
            try:
                if folder.saved.has_resources:
                    module.destroy()
            except ProgramError as error:
                say(f"error: {error}")
                errors.append(str(error))
    return errors


def _output(outputs: dict[str, Any], name: str, kind: type, needed: bool) -> Any:
    value = outputs.get(name) or kind()
    if not isinstance(value, kind) or (needed and not value):
        what = "text" if kind is str else "a list of names"
        raise InputError(f"--provision: the module's output '{name}' must be {what}")
    return value


def _await_nodes(
    folder: Folder, plan: Plan, scheduler: Scheduler, named: Sequence[str], more: str, stop: Stop
) -> list[str]:
    if named and len(named) != plan.node_count:
        raise InputError(f"--provision: the module made {len(named)} of {plan.node_count} nodes")
    folder.saved.cluster = ""  # That of an earlier process is gone.
    scheduler.connect()
    end = time.monotonic() + _JOINING_S
    while True:
        try:
            if more and isinstance(scheduler, Kubernetes):
                scheduler.apply(more)
                more = ""
            if have_joined(plan, scheduler, named) or time.monotonic() > end:
                return choose_nodes(plan, scheduler, named)
        except ProgramError:
            if time.monotonic() > end:
                raise
        stop.sleep(5)


def _run(
    folder: Folder,
    plan: Plan,
    scheduler: Scheduler,
    nodes: list[str],
    done: Collection[str],
    stop: Stop,
) -> None:
    folder.saved.nodes, folder.saved.date = nodes, str(datetime.date.today())
    run_jobs(folder, scheduler, [job for job in plan.jobs(nodes) if job.name not in done], stop)
