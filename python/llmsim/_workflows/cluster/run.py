"""The `cluster run` command."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments, PathLike, as_flag
from llmsim._base.wording import counted
from llmsim._commands.asking import command
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._views import charts
from llmsim._views.blocks import Block
from llmsim._workflows.cluster.suite import records, report, site
from llmsim._workflows.cluster.suite.findings import find, outcome_of
from llmsim._workflows.cluster.suite.folder import Folder, opened, usual_path
from llmsim._workflows.cluster.suite.kubernetes import check_patch
from llmsim._workflows.cluster.suite.local import check_this_machine
from llmsim._workflows.cluster.suite.plan import Job, Plan, read_request
from llmsim._workflows.cluster.suite.recording import check_history, scored
from llmsim._workflows.cluster.suite.stopping import Stop, say, stoppable
from llmsim._workflows.cluster.suite.waves import write_job

if TYPE_CHECKING:
    import altair


class SuiteRun(records.SuiteRun, Result):
    def _report(self) -> Iterable[Block]:
        return report.run_report(self)

    def _rows(self) -> Rows:
        return (vars(job) | {"nodes": " ".join(job.nodes)} for job in self.jobs)

    def _columns(self) -> list[str]:
        return list(records.SuiteJob.__dataclass_fields__)

    def _chart(self) -> "altair.TopLevelMixin":
        if self.scorecard is None:
            raise InputError("the run has no scorecard to draw")
        return charts.scorecard_chart(self.scorecard)

    def _alarms(self) -> Iterable[str]:
        if failed := sum(job.status == "failed" for job in self.jobs):
            yield f"{counted(failed, 'job')} failed"
        if self.outliers:
            names = dict.fromkeys(each.name() for each in self.outliers)
            yield f"out of line: {report.abridged(list(names))}"
        yield from (f"regression: {each}" for each in self.regressions)
        yield from (f"error: {each}" for each in self.errors)


@command(signatures.run)
def run(arguments: Arguments) -> SuiteRun:
    own = arguments.own
    if own["clean"] is not None:
        return _clean(own["clean"], arguments.core | own)
    plan = Plan(read_request(arguments))
    if own["dry_run"]:
        return _dry_run(plan, own["output"])
    if plan.request.on == "local":
        check_this_machine(plan.gpus)
    if plan.request.pod_patch is not None:
        check_patch(plan.request.pod_patch, plan.jobs()[0])
    keeps_history = check_history(own)
    path = usual_path(plan.question()) if own["output"] is None else own["output"]
    with opened(path, plan.question()) as folder:
        with stoppable() as stop:
            errors = _measure(folder, plan, own["yes"], stop)
        outcomes = [outcome_of(folder, job) for job in plan.jobs(folder.saved.nodes)]
        has_runs, outliers = find(folder, plan, outcomes)
        jobs = (
            _job(each.job, "failed" if each.reason else "passed", each.reason) for each in outcomes
        )
        ran = _result("ran", plan, folder, jobs, outliers=tuple(outliers), errors=tuple(errors))
        if has_runs:
            ran = scored(ran, folder, plan, own if keeps_history else None)
        elif all(each.reason for each in outcomes):
            ran = replace(ran, errors=(*errors, "nothing was measured, so nothing is scored"))
        folder.saved.finished = not folder.saved.has_resources
        folder.save()
        return ran


def _measure(folder: Folder, plan: Plan, yes: bool, stop: Stop) -> list[str]:
    """Run the jobs that have not passed."""
    jobs = plan.jobs()
    try:
        site.clean_up(folder)
        done = {job.name for job in jobs if outcome_of(folder, job).reason is None}
        if done:
            say(f"resuming {folder.path}, where {len(done)} of {len(jobs)} jobs have passed")
        errors = []
        if len(done) < len(jobs) and plan.request.module is None:
            site.run_on_standing(folder, plan, done, stop)
        elif len(done) < len(jobs):
            errors = site.run_on_provisioned(folder, plan, done, yes, stop)
        stop.check()
    except KeyboardInterrupt:
        say(f"stopped; the same command resumes the run in {folder.path}")
        raise
    return errors


def _dry_run(plan: Plan, output: PathLike | None) -> SuiteRun:
    """It asks nothing of a scheduler or a module, so nodes that are not named are made up."""
    jobs = [_job(job, "planned") for job in plan.jobs()]
    cost = {"likely_usd": plan.likely_usd, "most_usd": plan.most_usd} if plan.request.module else {}
    if output is None:
        return _result("planned", plan, None, jobs, **cost)
    with opened(output, plan.question()) as folder:
        if folder.saved.nodes:
            raise InputError(f"--output: '{output}' holds jobs that have run; name a new folder")
        scheduler = site.scheduler_of(folder, plan.request)
        for job in plan.jobs():
            write_job(folder, scheduler, job)
        return _result("planned", plan, folder, jobs, **cost)


def _clean(path: PathLike, given: Mapping[str, Any]) -> SuiteRun:
    for key, value in given.items():
        if value not in (None, False) and key not in ("clean", "yes", "progress"):
            raise InputError(f"--clean: takes all from its folder; leave out {as_flag(key)}")
    with opened(path, None) as folder, stoppable():
        site.clean_up(folder)
        labels = {key: folder.saved.question[key] for key in ("system", "gpus", "level", "on")}
        return SuiteRun("cleaned", folder=str(folder.path), **labels)


def _job(job: Job, status: str, reason: str | None = None) -> records.SuiteJob:
    test = job.test
    return records.SuiteJob(
        job.name, test.name, job.repeat, job.nodes, test.command, test.likely_s, status, reason
    )


def _result(
    action: str, plan: Plan, folder: Folder | None, jobs: Iterable[records.SuiteJob], **more: Any
) -> SuiteRun:
    skipped = (f"{t.name}, since {t.skipped}" for t in plan.tests.values() if t.skipped)
    place = None if folder is None else str(folder.path)
    labels = (plan.system, plan.gpus, plan.level, plan.request.on, place)
    return SuiteRun(action, *labels, tuple(jobs), tuple(skipped), plan.likely_s, **more)
