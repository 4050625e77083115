"""Solves the plan, its alternatives and its risks, within one limit of time."""

import time
from collections.abc import Iterator
from contextlib import suppress

from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import Progress
from llmsim._commands.asking import InfeasibleError
from llmsim._workflows.fleet.accounts import Accounts
from llmsim._workflows.fleet.limits import binding_limit
from llmsim._workflows.fleet.problem import Problem
from llmsim._workflows.fleet.program import Case, Program
from llmsim._workflows.fleet.records import FleetAlternative, FleetRisk
from llmsim._workflows.fleet.solving import Effort, OutOfTimeError, Solution, solve

_GRACE_S = 30.0
_SIDE_GAPS = 5
"""Alternatives and risks stop at this many times the plan's gap."""
_TOO_LATE = "the solver found none in time"


def _alternatives(problem: Problem) -> dict[str, Case]:
    offers = (offer for supply in problem.systems for offer in supply.commitments)
    delivery = min((offer.first for offer in offers if offer.tenure == "bought"), default=0)
    return {
        "all-own": Case(ways=frozenset({"bought"}), bridge=delivery),
        "all-rent": Case(ways=frozenset({"reserved", "on_demand"})),
    }


class Cases:
    """The plan has half of the time, and the others share what is left."""

    def __init__(self, problem: Problem, seconds: float, gap: float, progress: Progress) -> None:
        self._problem, self._gap, self._progress = problem, gap, progress
        self._deadline = time.monotonic() + seconds
        self._grace = max(_GRACE_S, seconds)
        self._alternatives = _alternatives(problem)
        self._count = self._left = 1 + len(self._alternatives) + 2 * (len(problem.outlooks) - 1)

    def _effort(self) -> Effort:
        is_plan = self._left == self._count
        shares, gap = (2, self._gap) if is_plan else (max(1, self._left), _SIDE_GAPS * self._gap)
        seconds = max(0.0, self._deadline - time.monotonic()) / shares
        grace = self._grace if is_plan else self._grace / 8
        done = 1 - self._left / self._count
        return Effort(seconds, gap, grace, lambda: self._progress(done))

    def _solve(self, case: Case) -> Solution | None:
        effort = self._effort()
        self._left -= 1
        return solve(Program(self._problem, case), effort)

    def plan(self) -> tuple[Accounts, list[FleetAlternative]]:
        """The cheapest mix, and the plans that only own or only rent."""
        effort = self._effort()
        try:
            if (best := self._solve(Case())) is None:
                raise InfeasibleError(binding_limit(self._problem, Case(), effort))
        except OutOfTimeError:
            raise InputError(f"--time-limit: for the plan, {_TOO_LATE}; give it more") from None
        others: dict[str, Solution | str] = {}
        for name, case in self._alternatives.items():
            try:
                found = self._solve(case)
                others[name] = found or binding_limit(self._problem, case, self._effort()).reason
            except OutOfTimeError:
                found, others[name] = None, _TOO_LATE
            if found and found.cost < best.cost:  # Within the gap, a narrower search may do better.
                best = found._replace(bound=best.bound)
        alternatives = [self._alternative(name, other, best) for name, other in others.items()]
        if best.gap > self._gap + 1e-6:
            warn(
                f"the solver has not ruled out a plan that is {best.gap:.1%} cheaper; "
                "raise --time-limit to look for one"
            )
        return Accounts(best), alternatives

    def _alternative(self, name: str, found: Solution | str, plan: Solution) -> FleetAlternative:
        """The plan had more time, so where it is of this kind too, it is the best one known."""
        if plan.program.keeps_to(self._alternatives[name], plan.values):
            found = (
                plan
                if isinstance(found, str)
                else plan._replace(bound=max(plan.bound, found.bound))
            )
        if isinstance(found, str):
            return FleetAlternative(name, None, None, None, found)
        own = Accounts(found)
        return FleetAlternative(name, own.present_usd, own.total("capital"), found.gap, None)

    def risks(self, plan: Accounts) -> Iterator[FleetRisk]:
        """The plan under each outlook but the expected one."""
        for outlook, name in list(enumerate(self._problem.outlooks))[1:]:
            fixed = foreseen = None
            with suppress(OutOfTimeError):
                case = Case(outlook, fixed=plan.units)
                if (fixed := self._solve(case)) is None:
                    self._left += 1
                    fixed = self._solve(case._replace(lenient=True))
                foreseen = self._solve(Case(outlook))
            if fixed is None:
                warn(f"for the case of {name}, {_TOO_LATE}; raise --time-limit")
                continue
            own = Accounts(fixed)
            hindsight = None if foreseen is None else Accounts(foreseen).present_usd
            regret = None
            if hindsight is not None and not own.undone:
                hindsight = min(hindsight, own.present_usd)
                regret = own.present_usd - hindsight
            gap = max(fixed.gap, foreseen.gap if foreseen else 0)
            yield FleetRisk(name, own.present_usd, hindsight, regret, *own.shortfall(), gap)
