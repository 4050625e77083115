"""What a planner reads of a frontier: a verdict, a chart and a short table, then the details."""

from collections.abc import Iterator, Sequence

from llmsim._base import wording
from llmsim._base.wording import figure
from llmsim._schema.point import Frontier, Point
from llmsim._views.blocks import Block, Bullets, Details, Scatter, Table
from llmsim._views.measures import Measure, measure_for
from llmsim._views.points import best_point, interactivity, layout_text, signs_in, workers_text
from llmsim._views.reports.advice import advice_lines, reproducing_flags
from llmsim._views.reports.cache import cache_blocks
from llmsim._views.reports.conditions import conditions
from llmsim._views.reports.curves import curve_tables, marked, rate_headers, spread
from llmsim._views.reports.economics import cost_table, profit_table
from llmsim._views.terms import flips_text, limits_text

_MOST_RIVALS = 2  # In the verdict. The table has them all.


def frontier_report(frontier: Frontier) -> Iterator[Block]:
    """The blocks of the report."""
    curves: dict[str, list[Point]] = {}
    for point in frontier.points:
        curves.setdefault(point.system, []).append(point)

    measure = measure_for(frontier.per)
    level = frontier.verdict_tok_s_per_user
    found = (best_point(curve, level, measure.key) for curve in curves.values())
    bests = sorted(filter(None, found), key=measure.of, reverse=True)
    scope = f"best point at {level:,g} tok/s/user or more" if level else "best point of all"

    lengths = wording.lengths(frontier.isl, frontier.osl)
    limit = limits_text(frontier.max_ttft_ms)
    verdict = f"{frontier.model}, {lengths}, {limit}. {_verdict(bests, level, measure)}"
    if any(point.usd_per_m_output_tokens is not None for point in bests):
        verdict += f" The owner is {frontier.owner}.{flips_text(frontier.owner_flips, ways=False)}"
    yield wording.headline(verdict, frontier.points[0].projected)
    if advice := list(advice_lines(frontier, bests, measure)):
        yield Bullets("", advice)
    yield from cache_blocks(frontier.cache)
    if frontier.osl > 1:
        series = {
            measure.name_of(curve[0]): [(interactivity(p), measure.of(p)) for p in curve]
            for curve in curves.values()
        }
        yield Scatter("tok/s/user", measure.unit, series)

    if len(curves) > 1:
        yield _short_table(f"Each system's {scope}", bests, measure)
    else:
        points = spread(frontier.points, kept=bests[0])
        yield Details((), [_short_table(measure.name_of(bests[0]), points, measure)])
    details = [
        *curve_tables(curves, bests, measure),
        _key(frontier),
        *cost_table(bests, f": each system's {scope}"),
        *profit_table(bests, f": each system's {scope}"),
        *reproducing_flags(frontier, bests[0]),
        Bullets("Assumptions", frontier.assumptions),
    ]
    yield Details(details, [conditions(frontier, bests), _more(frontier, bests[0])])


def _more(frontier: Frontier, winner: Point) -> str:
    if frontier.deployment_files or not winner.runnable or winner.low_ttft_ms is None:
        return "--details adds curves, costs and assumptions."
    return f"--details adds the rest; --deploy DIR writes the verdict's {winner.gpus:,}-GPU point."


def _verdict(bests: Sequence[Point], level: float, measure: Measure) -> str:
    leader, *others = bests
    text = f"At {level:,g} tok/s/user or more, " if level else "At best, "
    text += f"{measure.name_of(leader)} gives {figure(measure.of(leader))} {measure.unit}"
    ends = measure.interval(leader)
    likely = f"80% interval {wording.span(ends)}; " if ends else ""
    text += f" ({likely}TTFT {wording.duration(leader.ttft_ms)})"
    if leader.usd_per_m_output_tokens is not None:
        text += f" for {_cost(leader)} per million output tokens"
    ratios = [
        f"{measure.of(leader) / measure.of(other):.2f}x {measure.name_of(other)}"
        for other in others[:_MOST_RIVALS]
    ]
    text += f"; its {measure.noun} is {' and '.join(ratios)}." if ratios else "."

    priced = [point for point in bests if point.usd_per_m_output_tokens is not None]
    cheapest = min(priced, key=lambda point: point.usd_per_m_output_tokens or 0, default=leader)
    if cheapest is not leader:
        among = "" if len(priced) == len(bests) else " of those with a price"
        text += f" The cheapest{among} is {cheapest.system}, at {_cost(cheapest)} per million."
    return text


def _cost(point: Point) -> str:
    return wording.flagged(wording.dollars(point.usd_per_m_output_tokens), point.price_estimated)


def _short_table(title: str, points: Sequence[Point], measure: Measure) -> Table:
    """Fits 80 columns. Rivals are told apart by name, and the points of one system by users."""
    rivals = len({point.system for point in points}) > 1
    rows = [
        (
            point.system if rivals else f"{point.concurrency:,}",
            figure(point.tok_s_per_user),
            figure(measure.of(point)),
            "~" * point.price_estimated + figure(point.usd_per_m_output_tokens) or "none",
            wording.duration(point.ttft_ms),
            f"{point.gpus:,}",
            marked(workers_text(point), point),
        )
        for point in points
    ]
    first = "system" if rivals else "users"
    headers = (first, *rate_headers(measure), "$/M\noutput", "TTFT", "GPUs", "workers x layout")
    signs = signs_in([row[-1] for row in rows])
    if any(point.price_estimated for point in points):
        signs.append("~ rests on an estimated price")
    note = f"{'; '.join(signs)}." if signs else ""
    return Table(title, headers, f"{'<' if rivals else '>'}>>>>>~", rows, note)


def _key(frontier: Frontier) -> str:
    signs = signs_in([marked(layout_text(point), point) for point in frontier.points])
    return (
        (f"In layouts, {'; '.join(signs)}. " if signs else "")
        + f"JSON and CSV have all {wording.counted(len(frontier.points), 'frontier point')}, "
        f"from {frontier.evaluated:,} evaluated in {wording.duration(frontier.search_s * 1000)}."
    )
