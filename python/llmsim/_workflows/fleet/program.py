"""A fleet's choices as a mixed-integer program. Every coefficient comes from the core."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from llmsim._workflows.fleet.problem import Problem, Serving, Task

# Dollars for a GPU-month in use. Too few to change a choice, they keep idle GPUs from counting as
# busy.
_TIE_BREAK = 0.01
# What is left undone costs this many times the dearest way to do it.
_PENALTY = 20
# A load is split among systems in whole slices if it has this many or fewer, or if the problem is
# small. Otherwise a part need only have one slice or more, which is far quicker to solve.
_FEW_SLICES = 4
_SMALL_PROBLEM = 600
"""Tasks times systems times slots."""

Terms = list[tuple[int, float]]


class Case(NamedTuple):
    """One question about a problem."""

    outlook: int = 0
    ways: frozenset[str] = frozenset({"bought", "reserved", "on_demand", "api"})
    bridge: int = 0
    """The first months, in which GPUs may be rented on demand whatever the `ways`."""
    lenient: bool = False
    """Work may be left undone, at a great cost."""
    fixed: Mapping[tuple[int, int], int] | None = None
    """The commitments, by system and place, if they are made."""
    months: int | None = None
    """Asks only whether this many can be served, whatever the cost."""
    loosened: str = ""
    """With `months`, a limit to exceed by as little as can be."""


def is_small(problem: Problem) -> bool:
    """Whether every split of a load is in whole slices."""
    slots = problem.months * len(problem.periods)
    return len(problem.tasks) * len(problem.systems) * slots <= _SMALL_PROBLEM


class Program:
    """Columns and rows. Each mapping gives the columns of one kind."""

    def __init__(self, problem: Problem, case: Case) -> None:
        self.problem, self.case = problem, case
        self.months = case.months or problem.months
        self.costs: list[float] = []
        self.bounds: list[tuple[float, float]] = []
        self.whole: list[bool] = []
        self.none_or_one: set[int] = set()
        """Columns that need not be whole, but may not lie between 0 and 1."""
        self.rows: list[tuple[float, Terms, float]] = []
        self.commitments: dict[tuple[int, int], int] = {}
        """By system and place: units."""
        self.rentals: dict[tuple[int, int], int] = {}
        """By system and slot: servers on demand."""
        self.slices: dict[tuple[int, int, int], int] = {}
        """By task, system and slot."""
        self.api: dict[tuple[int, int], int] = {}
        """By task and slot: a share of the load."""
        self.undone: dict[tuple[int, int], int] = {}
        """The same. A run has only the slot 0."""
        self.starts: dict[tuple[int, int, int], int] = {}
        """By task, choice and month: 1 if the run starts so."""
        self._use: dict[tuple[int, int], Terms] = defaultdict(list)
        self._dearest = max(
            [
                1.0,
                *(price / s.server_gpus for s in problem.systems for price in s.on_demand if price),
            ]
        )

        self.excess = self._column(0, math.inf, whole=False)
        """Over the limit that is loosened."""
        for system in range(len(problem.systems)):
            self._offer(system)
        for place, task in enumerate(problem.tasks):
            if task.serving:
                self._serve(place, task.serving[case.outlook])
            elif task.end <= self.months:
                self._train(place, task)
        for system in range(len(problem.systems)):
            self._share_out(system)
        self._limit()
        if case.months:
            self.costs = [float(column == self.excess) for column in range(len(self.costs))]

    def keeps_to(self, case: Case, values: Sequence[float]) -> bool:
        """Whether a solution gets its GPUs only in the ways that another case allows."""
        ways = {"api" for column in self.api.values() if values[column]}
        for (system, place), column in self.commitments.items():
            if values[column]:
                ways.add(self.problem.systems[system].commitments[place].tenure)
        for (_, slot), column in self.rentals.items():
            if values[column] and self._when(slot)[0] >= case.bridge:
                ways.add("on_demand")
        return ways <= {"held", *case.ways}

    def _column(self, cost: float, most: float, least: float = 0, whole: bool = True) -> int:
        self.costs.append(cost)
        self.bounds.append((least, most))
        self.whole.append(whole)
        return len(self.costs) - 1

    def _slots(self, first: int, end: int) -> range:
        periods = len(self.problem.periods)
        return range(first * periods, end * periods)

    def _when(self, slot: int) -> tuple[int, float, float]:
        """The month, the share of its hours, and what a dollar paid at its end is worth."""
        month, period = divmod(slot, len(self.problem.periods))
        return month, self.problem.periods[period], self.problem.discounts[month + 1]

    def _offer(self, system: int) -> None:
        supply, case = self.problem.systems[system], self.case
        lots: dict[int, Terms] = defaultdict(list)
        for place, offer in enumerate(supply.commitments):
            if case.fixed is not None:
                if units := case.fixed.get((system, place)):
                    self.commitments[system, place] = self._column(offer.present, units, units)
            elif offer.tenure == "held" or (
                offer.tenure in case.ways and offer.first < self.months
            ):
                column = self.commitments[system, place] = self._column(offer.present, math.inf)
                if offer.tenure == "held":
                    lots[offer.lot].append((column, 1))
        self.rows += [(supply.lots[lot], terms, supply.lots[lot]) for lot, terms in lots.items()]
        rents_for = self.months if "on_demand" in case.ways else min(self.months, case.bridge)
        for slot in self._slots(0, rents_for):
            month, share, discount = self._when(slot)
            if (price := supply.on_demand[month]) is not None:
                self.rentals[system, slot] = self._column(price * share * discount, math.inf)

    def _serve(self, task: int, needs: Serving) -> None:
        """In each slot, the shares of the load add up to all of it."""
        for slot in self._slots(0, self.months):
            if needs.rates[slot] <= 0:
                continue
            _, hours, discount = self._when(slot)
            shares: Terms = []
            dearest, scarce = 1.0, self.case.lenient
            for system, supply in enumerate(self.problem.systems):
                if slices := needs.slices[system][slot]:
                    gpus = needs.gpus[system][slot] / slices
                    whole = slices <= _FEW_SLICES or is_small(self.problem)
                    column = self._column(_TIE_BREAK * hours * gpus, slices, whole=whole)
                    if not whole:
                        self.none_or_one.add(column)
                    self.slices[task, system, slot] = column
                    self._use[system, slot].append((column, gpus))
                    shares.append((column, 1 / slices))
                    rented = (gpus + supply.server_gpus) * slices
                    dearest = max(dearest, self._dearest * hours * rented)
                    if (system, slot) in self.rentals and supply.max_rented_gpus is None:
                        scarce = False
            if needs.api and "api" in self.case.ways:
                self.api[task, slot] = self._column(needs.api[slot] * discount, 1, whole=False)
                shares.append((self.api[task, slot], 1))
            elif scarce:
                self.undone[task, slot] = self._column(_PENALTY * dearest, 1, whole=False)
                shares.append((self.undone[task, slot], 1))
            self.rows.append((1, shares, math.inf))

    def _train(self, place: int, run: Task) -> None:
        """A run starts once, and holds its GPUs in every period until it ends."""
        ways: Terms = []
        dearest = 1.0
        for index, choice in enumerate(run.choices):
            months = choice.months[self.case.outlook]
            rented = choice.gpus + self.problem.systems[choice.system].server_gpus
            dearest = max(dearest, self._dearest * rented * months)
            for start in range(run.start, run.end - months + 1):
                column = self._column(_TIE_BREAK * choice.gpus * months, 1)
                self.starts[place, index, start] = column
                ways.append((column, 1))
                for slot in self._slots(start, start + months):
                    self._use[choice.system, slot].append((column, choice.gpus))
        if self.case.lenient:
            self.undone[place, 0] = self._column(_PENALTY * dearest, 1)
            ways.append((self.undone[place, 0], 1))
        self.rows.append((1, ways, 1))

    def _in_place(self, system: int, month: int, tenures: Sequence[str], amount: str) -> Terms:
        return [
            (self.commitments[system, place], getattr(offer, amount))
            for place, offer in enumerate(self.problem.systems[system].commitments)
            if offer.first <= month < offer.end
            and offer.tenure in tenures
            and (system, place) in self.commitments
        ]

    def _share_out(self, system: int) -> None:
        """In each slot, the tasks use no more GPUs than there are."""
        supply = self.problem.systems[system]
        for month in range(self.months):
            # The solver branches far better on the servers in place than on each month's orders.
            servers = self._column(0, math.inf)
            ordered = self._in_place(system, month, ("bought", "reserved"), "gpus")
            self.rows.append((0, [(servers, -1), *((column, 1) for column, _ in ordered)], 0))
            pool = [
                (servers, supply.server_gpus),
                *self._in_place(system, month, ("held",), "gpus"),
            ]
            for slot in self._slots(month, month + 1):
                rental = self.rentals.get((system, slot))
                rented: Terms = [] if rental is None else [(rental, supply.server_gpus)]
                spare = [(column, -gpus) for column, gpus in (*pool, *rented)]
                self.rows.append((-math.inf, [*self._use[system, slot], *spare], 0))
                if supply.max_rented_gpus is not None:
                    rented += self._in_place(system, month, ("reserved",), "gpus")
                    self._cap("max_rented_gpus", rented, supply.max_rented_gpus)

    def _limit(self) -> None:
        problem = self.problem
        for month in range(self.months) if problem.power_cap else ():
            owned = (
                self._in_place(system, month, ("held", "bought"), "kw")
                for system in range(len(problem.systems))
            )
            terms = [term for part in owned for term in part]
            self._cap("power_cap", terms, problem.power_cap[month // 12])
        for year, most in enumerate(problem.capital_per_year):
            paid = [
                (column, offer.capital)
                for (system, place), column in self.commitments.items()
                if (offer := problem.systems[system].commitments[place]).first // 12 == year
                and offer.capital
            ]
            self._cap("capital_per_year", paid, most)

    def _cap(self, limit: str, terms: Terms, most: float) -> None:
        if self.case.loosened in (limit, "all"):
            terms = [*terms, (self.excess, -1)]
        self.rows.append((-math.inf, terms, most))
