"""What a planner reads of a frontier: a verdict, a chart and a few points for each system."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from llmsim._base import wording
from llmsim._base.wording import figure
from llmsim._schema.point import Frontier, Point
from llmsim._views.blocks import Block, Bullets, Scatter, Table
from llmsim._views.measures import Measure, measure_for
from llmsim._views.points import (
    best_point,
    gpu_arithmetic,
    interactivity,
    interval,
    layout_text,
)
from llmsim._views.reports.economics import economics_tables
from llmsim._views.terms import flips_text, limits_text

_ROUND_LEVELS = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 2000, 5000)
_CHAT_LEVEL = 50  # Tokens/s per user: a usual target for chat.
_MOST_ROWS = 7
_MOST_MODE_CHANGES = 3
_LAYOUT_WIDTH = 22  # What the other columns usually leave of 100.

_HEADERS = ("$/M\ntokens", "TTFT", "users", "chunk", "layout", "GPUs = workers x size")
_RANGED = {
    "tok_s_per_user": "tok/s/user",
    "output_tok_s_per_gpu": "tok/s/GPU",
    "usd_per_m_output_tokens": "$/M tokens",
    "ttft_ms": "TTFT",
}


def frontier_report(frontier: Frontier) -> Iterator[Block]:
    """The blocks of the report."""
    curves: dict[str, list[Point]] = {}
    for point in frontier.points:
        curves.setdefault(point.system, []).append(point)

    measure = measure_for(frontier.per)
    level = frontier.verdict_tok_s_per_user
    found = (best_point(curve, level, measure.key) for curve in curves.values())
    bests = sorted(filter(None, found), key=measure.of, reverse=True)

    lengths = wording.lengths(frontier.isl, frontier.osl)
    limit = limits_text(frontier.max_ttft_ms)
    verdict = f"{frontier.model}, {lengths}, {limit}. {_verdict(bests, level, measure)}"
    if any(point.usd_per_m_output_tokens is not None for point in bests):
        verdict += f" The owner is {frontier.owner}.{flips_text(frontier.owner_flips, ways=False)}"
    yield wording.headline(verdict, frontier.points[0].projected)
    if frontier.osl > 1:
        series = {
            measure.name_of(curve[0]): [(interactivity(p), measure.of(p)) for p in curve]
            for curve in curves.values()
        }
        yield Scatter("tok/s/user", measure.unit, series)
    shown = []
    for system, curve in curves.items():
        points = _spread(curve)
        shown += points
        title = wording.priced_name(system, any(point.price_estimated for point in points))
        headers = ("tok/s\n/user", "\n/".join(measure.unit.rsplit("/", 1)), *_HEADERS)
        rows = [_row(point, measure) for point in points]
        yield Table(title, headers, ">>>>>>~<", rows, _mode_note(curve))
    yield _key(frontier, shown)
    scope = f"at {level:,g} tok/s/user or more" if level else "of all"
    yield from economics_tables(bests, f": each system's best point {scope}")
    yield from _intervals(shown)
    if frontier.assumptions:
        yield Bullets("Assumptions", frontier.assumptions)


def _xy(curve: Sequence[Point]) -> list[tuple[float, float]]:
    return [(interactivity(point), point.output_tok_s_per_gpu) for point in curve]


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
        for other in others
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


def _spread(curve: Sequence[Point]) -> list[Point]:
    """Both ends of a curve, and between them the best points at round levels."""
    if len(curve) <= _MOST_ROWS:
        return list(curve)
    if curve[0].tok_s_per_user is None:  # With one output token the curve runs along TTFT.
        return [curve[n * (len(curve) - 1) // (_MOST_ROWS - 1)] for n in range(_MOST_ROWS)]
    at_levels = (best_point(curve, level) for level in _ROUND_LEVELS)
    rows = list(dict.fromkeys([curve[0], *filter(None, at_levels), curve[-1]]))
    kept = best_point(curve, _CHAT_LEVEL)

    def gap_without(n: int) -> float:
        """How far apart a row's neighbours lie on the chart."""
        (x0, y0), (x1, y1) = _xy([rows[n - 1], rows[n + 1]])
        return (x1 - x0) / interactivity(curve[-1]) + (y0 - y1) / curve[0].output_tok_s_per_gpu

    while len(rows) > _MOST_ROWS:
        del rows[min((n for n in range(1, len(rows) - 1) if rows[n] is not kept), key=gap_without)]
    return rows


def _row(point: Point, measure: Measure) -> list[str]:
    layout = layout_text(point)
    return [
        figure(point.tok_s_per_user),
        figure(measure.of(point)),
        figure(point.usd_per_m_output_tokens),
        wording.duration(point.ttft_ms),
        f"{point.concurrency:,}",
        wording.tokens(point.choices["prefill_chunk"]),
        layout if len(layout) <= _LAYOUT_WIDTH else layout.replace(" → ", "\n→ "),
        gpu_arithmetic(point),
    ]


def _mode_note(curve: Sequence[Point]) -> str:
    """Where each mode wins."""
    runs = [list(run) for _, run in groupby(curve, key=lambda point: point.mode)]
    if len(runs) == 1:
        return f"Every point is {curve[0].mode}."
    if curve[0].tok_s_per_user is None:
        return ""
    if len(runs) - 1 <= _MOST_MODE_CHANGES:
        return f"Best by tok/s/user: {', '.join(_span(run[0].mode, run) for run in runs)}."
    first, *between, last = runs
    spans = (
        _span(first[0].mode, first),
        _span("mixed", [point for run in between for point in run]),
        _span(last[0].mode, last),
    )
    return f"Best by tok/s/user: {', '.join(spans)}."


def _span(winner: str, run: Sequence[Point]) -> str:
    low, high = figure(run[0].tok_s_per_user), figure(run[-1].tok_s_per_user)
    return f"{winner} at {low}" if low == high else f"{winner} from {low} to {high}"


def _intervals(shown: Sequence[Point]) -> Iterator[Block]:
    """An interval is a share of its figure, so points alike in mode and caveats have one row."""
    alike = {
        (point.system, point.mode, point.caveats): point
        for point in shown
        if point.low_ttft_ms is not None
    }
    if not alike:
        yield wording.NO_INTERVAL
        return
    caveats = list(dict.fromkeys(caveat for point in alike.values() for caveat in point.caveats))
    rows = [
        (
            point.system,
            point.mode,
            *(_shares(point, key) for key in _RANGED),
            " ".join(f"({n})" for n, text in enumerate(caveats, 1) if text in point.caveats),
        )
        for point in alike.values()
    ]
    headers = ("system", "mode", *_RANGED.values(), "wider" if caveats else "")
    yield Table("80% intervals, as changes to the figures above", headers, "~<>>>>~", rows)
    if caveats:
        yield Bullets("Wider because", [f"({n}) {text}" for n, text in enumerate(caveats, 1)])


def _shares(point: Point, key: str) -> str:
    return wording.span(interval(point, key), lambda end: f"{end / getattr(point, key) - 1:+.0%}")


def _key(frontier: Frontier, shown: Sequence[Point]) -> str:
    layouts = " ".join(layout_text(point) for point in shown)
    meanings = {
        "ADP": "ADP is attention DP.",
        "→": "A → B is the prefill layout, then the decode layout.",
        "*": "* overlaps two micro-batches.",
    }
    took = wording.duration(frontier.search_s * 1000)
    return " ".join(
        [
            *(meaning for sign, meaning in meanings.items() if sign in layouts),
            f"Shown: {len(shown)} of {wording.counted(len(frontier.points), 'frontier point')},",
            f"from {frontier.evaluated:,} evaluated in {took}.",
        ]
    )
