"""What a planner reads of a fleet's plan."""

from collections import Counter
from collections.abc import Iterator

from llmsim._base import wording
from llmsim._base.wording import abridged, counted, dollars, figure
from llmsim._views.blocks import Block, Bullets, Details, Table
from llmsim._workflows.fleet.records import PAYMENTS, FleetPlan, FleetRisk


def money(usd: float | None) -> str:
    """Three digits, as in $1.25M. Empty for None."""
    if usd is None:
        return ""
    return "$0" if abs(usd) < 0.5 else f"{'-' if usd < 0 else ''}${abridged(abs(usd))}"


def fleet_report(plan: FleetPlan) -> Iterator[Block]:
    """The blocks of the report."""
    yield from verdict(plan)
    yield Details([*order_tables(plan), cash_table(plan)], instead=[_years_table(plan)])
    yield from task_tables(plan)
    yield Details([alternatives_table(plan)])
    yield risks_table(plan)
    rest: list[Block] = [months_table(plan), Bullets("Assumptions", plan.assumptions)]
    yield Details(
        rest, instead=["--details adds the orders, each quarter and month, and the assumptions."]
    )


def verdict(plan: FleetPlan) -> Iterator[str]:
    """What to do, and what it costs."""
    steps = []
    for action in ("buy", "reserve"):
        gpus: Counter[str] = Counter()
        for order in plan.orders:
            gpus[order.system] += order.gpus * (order.action == action)
        if named := [f"{count:,} {system}" for system, count in gpus.most_common() if count]:
            steps.append(f"{action} {' and '.join(named)} GPUs")
    if most := max(m.peak_rented_gpus - sum(m.reserved.values()) for m in plan.months):
        steps.append(f"rent up to {counted(most, 'GPU')} on demand")
    if api := sum(month.api_usd for month in plan.months):
        steps.append(f"spend {money(api)} on APIs")
    text = f"Over {counted(len(plan.months), 'month')}: {'; '.join(steps) or 'add nothing'}."
    if orders := [order for order in plan.orders if order.action != "retire"]:
        month = orders[0].order_month
        first = (f"{it.action} {it.gpus:,} {it.system}" for it in orders if it.order_month == month)
        text += f" First, in month {month}: {' and '.join(first)}."
    text += (
        f" The present cost is {wording.flagged(money(plan.present_usd), plan.price_estimated)}, "
        f"within {plan.gap:.1%} of the least; the owner is {plan.owner}."
        f" It takes {money(plan.cash_usd)} of cash"
    )
    left = money(plan.worth_left_usd)
    text += f", and leaves assets worth {left}." if plan.capital_usd else "."
    for other in plan.alternatives:
        if other.present_usd is None:
            text += f" No {other.name} plan was found."
        else:
            text += f" {other.name.capitalize()} costs {money(other.present_usd)}."
    yield wording.headline(text, plan.projected)


def order_tables(plan: FleetPlan) -> Iterator[Table]:
    """None if there is nothing to order."""
    rows = [
        (
            *(str(it.order_month), str(it.month), it.action, it.system, f"{it.gpus:,}"),
            money(it.capital_usd or None),
        )
        for it in plan.orders
    ]
    if rows:
        headers = ("order in\nmonth", "from\nmonth", "action", "system", "GPUs", "capital")
        yield Table("Orders", headers, ">><~>>", rows)


def cash_table(plan: FleetPlan) -> Table:
    """By quarter."""
    rows = [(f"Q{q.quarter}", *(money(getattr(q, key)) for key in PAYMENTS)) for q in plan.quarters]
    rows.append(("all", *(money(sum(getattr(q, k) for q in plan.quarters)) for k in PAYMENTS)))
    note = (
        f"Not discounted. What was bought is still worth {money(plan.worth_left_usd)} at the end, "
        "which the present cost credits."
    )
    headers = ("quarter", "capital", "running", "rental", "API", "cash")
    return Table("Cash by quarter", headers, "<>>>>>", rows, note)


def _years_table(plan: FleetPlan) -> Table:
    years = [plan.months[first : first + 12] for first in range(0, len(plan.months), 12)]
    rows = [
        (
            str(number),
            f"{max(sum(month.owned.values()) for month in year):,}",
            f"{max(month.peak_rented_gpus for month in year):,}",
            *(money(sum(getattr(month, key) for month in year)) for key in PAYMENTS),
        )
        for number, year in enumerate(years, 1)
    ]
    headers = ("year", "most owned", "most rented", "capital", "running", "rental", "API", "cash")
    return Table("GPUs and cash", headers, "<>>>>>>>", rows)


def task_tables(plan: FleetPlan) -> Iterator[Table]:
    """The services, and the training runs."""
    served = [
        (
            *(it.name, it.model, abridged(it.output_tokens), f"{it.api_share:.0%}"),
            *(money(it.usd), dollars(it.usd_per_m_output_tokens)),
        )
        for it in plan.services
    ]
    if served:
        headers = ("service", "model", "output tokens", "by API", "cost", "cost/M output")
        yield Table("Services, idle GPUs included", headers, "~~>>>>", served)
    trained = [
        (
            *(it.name, it.model, it.system, f"{it.gpus:,}"),
            *(f"{it.first_month} to {it.last_month}", figure(it.days), money(it.usd)),
        )
        for it in plan.training
    ]
    if trained:
        columns = ("run", "model", "system", "GPUs", "months", "days", "cost")
        yield Table("Training", columns, "~~~>>>>", trained)


def alternatives_table(plan: FleetPlan) -> Table:
    """The mix beside owning and renting alone."""
    rows = [("this mix", money(plan.present_usd), money(plan.capital_usd), f"{plan.gap:.1%}", "")]
    rows += [
        (
            *(it.name, money(it.present_usd), money(it.capital_usd)),
            *("" if it.gap is None else f"{it.gap:.1%}", it.reason or ""),
        )
        for it in plan.alternatives
    ]
    headers = ("plan", "present cost", "capital", "gap", "why not")
    note = (
        "Each keeps the GPUs already held, and obeys the same limits. All-own rents only until a "
        "first order can arrive. Only the mix uses APIs."
    )
    count = 5 if any(it.reason for it in plan.alternatives) else 4
    kept = [row[:count] for row in rows]
    return Table("Own, rent or mix", headers[:count], "<>>>~"[:count], kept, note)


def risks_table(plan: FleetPlan) -> Table:
    """Each outlook, with the purchases fixed."""
    rows = [
        (it.name, money(it.present_usd), money(it.hindsight_usd), _regret(it)) for it in plan.risks
    ]
    note = "Slow and fast are the ends of the 80% interval of throughput."
    if (gap := max((it.gap for it in plan.risks), default=0)) >= 0.0005:
        note += f" Each cost is within {gap:.1%} of its least."
    headers = ("case", "present cost", "if foreseen", "being wrong costs")
    return Table("If the orders stand and the forecast does not", headers, "<>>~", rows, note)


def _regret(risk: FleetRisk) -> str:
    losses = [f"the deadline of {name}" for name in risk.missed_runs]
    if risk.first_short_month is not None:
        share = figure(100 * risk.unserved_share)
        losses.insert(0, f"{share}% of tokens unserved, from month {risk.first_short_month}")
    return "; ".join(losses) or money(risk.regret_usd)


def months_table(plan: FleetPlan) -> Table:
    """GPUs by month."""

    def by_system(gpus: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {system}" for system, count in gpus.items() if count)

    rows = [
        (
            *(str(it.month), f"{it.peak_gpus:,.0f}", by_system(it.owned), by_system(it.rented)),
            *(f"{it.kw:,.0f}", money(it.cash_usd)),
        )
        for it in plan.months
    ]
    headers = ("month", "GPUs at\nthe peak", "owned", "rented at the peak", "kW", "cash")
    return Table("Months", headers, ">>~~>>", rows)
