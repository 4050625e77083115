"""What a planner reads of a plan: a verdict, the fleets, and the other ways to serve the load."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from llmsim._base import wording
from llmsim._base.wording import counted, dollars, duration, figure, flagged
from llmsim._schema.plan import Fleet, Plan
from llmsim._views.blocks import Block, Bullets, Details, Table, Verbatim
from llmsim._views.points import gpu_arithmetic, interval, layout_text
from llmsim._views.reports.cache import cache_blocks
from llmsim._views.reports.replay import limits_in_words
from llmsim._views.terms import flips_text, limits_text

_FIRST_FLEETS = 6


def plan_report(plan: Plan) -> Iterator[Block]:
    """The blocks of the report."""
    verdict = (
        f"{plan.model}, {wording.lengths(plan.isl, plan.osl)}, {_limits(plan)}. "
        f"{_owned_verdict(plan)}{_verdict(plan)}"
    )
    yield wording.headline(verdict, plan.best.projected)
    if plan.additions:
        yield Details([_additions_table(plan)])
    yield from cache_blocks(plan.cache)
    fleets = plan.fleets
    first = _fleets_table(fleets[:_FIRST_FLEETS])
    if len(fleets) > _FIRST_FLEETS:
        first = replace(first, title=f"The best {_FIRST_FLEETS} of {len(fleets)} fleets")
    yield Details([_fleets_table(fleets)], instead=[first])
    yield Details([_layouts_table(fleets)], instead=[_layouts_table(fleets[:1])])
    yield Details([_replays_table(fleets)], instead=[_replays_table(fleets[:1])])
    yield Details(list(_details(plan)))
    yield Verbatim(
        f"Check the fleet of {plan.best.system} in closed form, which may differ from its replays",
        plan.best.estimate_command,
    )
    yield Details((), [_conditions(plan)])


def _conditions(plan: Plan) -> str:
    """The formats and the engine that the best fleet needs, and where the rest is."""
    shortened = {
        r"(Formats: .*); embeddings, .*": r"\1.",
        rf"{re.escape(plan.best.system)}: engine (.+?)( as of .*|\.)": r"Engine: \1.",
    }
    known = (
        found.expand(short)
        for pattern, short in shortened.items()
        for line in plan.assumptions
        if (found := re.fullmatch(pattern, line))
    )
    return " ".join([*known, "--details adds renting, the API and the assumptions."])


def _details(plan: Plan) -> Iterator[Block]:
    if any((f.rental_usd_per_month, f.api_usd_per_month) != (None, None) for f in plan.fleets):
        yield _alternatives_table(plan.fleets)
    caveats = [
        f"{fleet.system}: {'; '.join(fleet.caveats)}" for fleet in plan.fleets if fleet.caveats
    ]
    if caveats:
        yield Bullets("The intervals are wider because", caveats)
    yield Bullets("Assumptions", plan.assumptions)


def _limits(plan: Plan) -> str:
    means = limits_text(plan.max_ttft_ms, plan.min_tok_s_per_user)
    if plan.best.replay is None or not limits_in_words(plan.best.replay):
        return means
    tails = f"within a p99 {limits_in_words(plan.best.replay)}"
    if plan.max_ttft_ms is None:
        speed = plan.min_tok_s_per_user
        return f"{tails}, and a mean of {speed:g} tok/s/user or more" if speed else tails
    return f"{tails}, and on the mean {means}"


def _owned_verdict(plan: Plan) -> str:
    if not plan.have:
        return ""
    text = "".join(
        f"Your {counted(lot.gpus, 'GPU')} of {lot.system} can serve "
        + (f"{figure(rate)} requests/s. " if (rate := lot.peak_requests_per_s) else "none of it. ")
        for lot in plan.have
    )
    if plan.capped:
        return text
    if not plan.additions:
        return f"{text}That is enough, so add nothing. What follows is a fleet without them. "
    first = plan.additions[0]
    text += f"Add {counted(first.gpus, 'GPU')} of {first.system}"
    if first.usd_per_month is not None:
        text += f", at {flagged(dollars(first.usd_per_month), first.price_estimated)} a month"
    return f"{text}. What follows is a fleet without them. "


def _additions_table(plan: Plan) -> Table:
    rows = [
        (
            wording.priced_name(each.system, each.price_estimated),
            f"{each.gpus:,}",
            "" if each.capital_usd is None else f"${wording.abridged(each.capital_usd)}",
            dollars(each.usd_per_month),
        )
        for each in plan.additions
    ]
    return Table("Add any one of these", ("system", "GPUs", "capital", "cost/month"), "~>>>", rows)


def _verdict(plan: Plan) -> str:
    best = plan.best
    fleet = f"{counted(best.gpus, 'GPU')} of {best.system}"
    load = f"a peak of {figure(best.peak_requests_per_s)} requests/s"
    if plan.capped:
        text = f"The fleet that serves most is {fleet}: {load}"
    elif best.usd_per_month is None:
        text = f"For {load}, the smallest fleet is {fleet}"
    else:
        among = " with a price" if any(f.usd_per_month is None for f in plan.fleets) else ""
        text = f"For {load}, the cheapest fleet{among} is {fleet}"
    text += f", with TTFT {duration(best.ttft_ms)}"
    text += wording.bracket(interval(best, "ttft_ms"), duration)
    if best.tok_s_per_user is not None:
        speeds = wording.bracket(interval(best, "tok_s_per_user"))
        text += f" and {figure(best.tok_s_per_user)}{speeds} tok/s/user"
    if best.usd_per_month is None:
        return f"{text}. No price is known for it."
    text += f", at {flagged(dollars(best.usd_per_month), best.price_estimated)} a month"
    text += f"; the owner is {plan.owner}."
    others = [
        (f.rental_usd_per_month, f"Renting {f.system} by the hour", f.rental_estimated)
        for f in ([best] if plan.capped else plan.fleets)  # Capped fleets serve unlike loads.
        if f.rental_usd_per_month is not None
    ]
    if best.api_usd_per_month is not None:
        others.append((best.api_usd_per_month, "The API", False))
    if others and min(others)[0] < 0.999 * best.usd_per_month:
        usd, way, estimated = min(others)
        text += f" {way} costs less: {flagged(dollars(usd), estimated)}."
    return text + flips_text(plan.owner_flips, scope=" by the token" if plan.capped else "")


def _name(fleet: Fleet) -> str:
    return wording.priced_name(fleet.system, fleet.price_estimated).replace(" (price", "\n(price")


def _fleets_table(fleets: Sequence[Fleet]) -> Table:
    rows = [
        (
            _name(fleet),
            f"{fleet.servers:,} x {fleet.gpus // fleet.servers}",
            f"{fleet.gpus:,}",
            figure(fleet.peak_requests_per_s),
            figure(fleet.kw),
            "" if fleet.capital_usd is None else f"${wording.abridged(fleet.capital_usd)}",
            dollars(fleet.usd_per_month),
            dollars(fleet.usd_per_m_output_tokens),
        )
        for fleet in fleets
    ]
    headers = (
        *("system", "servers or\nracks x GPUs", "GPUs", "peak\nrequests/s", "kW", "capital"),
        *("cost\n/month", "cost/M\noutput"),
    )
    note = "The cost of a million output tokens is at the mean load, idle GPUs included."
    return Table("Fleets", headers, "~>>>>>>>", rows, note)


def _layouts_table(fleets: Sequence[Fleet]) -> Table:
    rows = [
        (
            fleet.system,
            layout_text(fleet).replace(" → ", "\n→ "),
            gpu_arithmetic(fleet).replace(" + ", "\n+ "),
            _ranged(duration(fleet.ttft_ms), wording.bracket(interval(fleet, "ttft_ms"), duration)),
            _ranged(
                figure(fleet.tok_s_per_user), wording.bracket(interval(fleet, "tok_s_per_user"))
            ),
        )
        for fleet in fleets
    ]
    headers = ("system", "layout\n(prefill → decode)", "GPUs at work\n= workers x size")
    note = (
        wording.NO_INTERVAL
        if all(fleet.low_ttft_ms is None for fleet in fleets)
        else "Brackets hold the 80% interval. The fleet is sized on the figure before them, so "
        "leave --headroom for the error."
    )
    title = "At the peak, with headroom"
    return Table(title, (*headers, "TTFT", "tok/s/user"), "~~<>>", rows, note)


def _replays_table(fleets: Sequence[Fleet]) -> Table:
    rows = [
        (
            replay.system,
            figure(replay.offered_requests_per_s),
            f"{replay.requests:,}",
            *map(duration, (replay.ttft_ms.p50, replay.ttft_ms.p99)),
            *map(duration, (tpot.p50, tpot.p99) if (tpot := replay.tpot_ms) else (None, None)),
        )
        for fleet in fleets
        if (replay := fleet.replay)
    ]
    headers = ("system", "requests/s", "requests", "p50 TTFT", "p99 TTFT", "p50 TPOT", "p99 TPOT")
    return Table("Confirmed by replay", headers, "~>>>>>>", rows)


def _ranged(value: str, bracket: str) -> str:
    return f"{value}\n{bracket.strip()}".strip()


def _alternatives_table(fleets: Sequence[Fleet]) -> Table:
    rows = [
        (
            _name(fleet),
            dollars(fleet.usd_per_month),
            flagged(
                dollars(fleet.rental_usd_per_month),
                fleet.rental_estimated and not fleet.price_estimated,
            ),
            _break_even(fleet.rental_break_even_utilisation),
            dollars(fleet.api_usd_per_month),
            _break_even(fleet.api_break_even_utilisation),
        )
        for fleet in fleets
    ]
    own = "own" if any(fleet.capital_usd is not None for fleet in fleets) else "keep the fleet"
    headers = ("system", own, "rent by the hour", "break-even", "API", "break-even")
    note = (
        "Renting pays in each hour for only the servers that it needs. Break-even is the "
        "utilisation, or mean load over peak load, above which the fleet costs less."
    )
    if all(fleet.api_usd_per_month is None for fleet in fleets):
        note += " --input-price and --output-price fill in the API."
    return Table("Own, rent or buy tokens: cost a month", headers, "~>>>>>", rows, note)


def _break_even(share: float | None) -> str:
    if share is None:
        return ""
    return "never" if share >= 1 else f"{share:.1%}"
