"""The tables of a frontier's curves: a few points for each system, and their intervals."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from llmsim._base import wording
from llmsim._base.wording import figure
from llmsim._schema.point import Point
from llmsim._views.blocks import Block, Bullets, Table
from llmsim._views.measures import Measure
from llmsim._views.points import best_point, gpu_arithmetic, interactivity, interval, layout_text

_ROUND_LEVELS = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 2000, 5000)
_MOST_ROWS = 7
_MOST_MODE_CHANGES = 3
_LAYOUT_WIDTH = 22  # What the other columns usually leave of 100.

_HEADERS = ("$/M\noutput", "TTFT", "users", "chunk", "layout", "GPUs = workers x size")
_RANGED = {
    "tok_s_per_user": "tok/s/user",
    "output_tok_s_per_gpu": "tok/s/GPU",
    "usd_per_m_output_tokens": "$/M output",
    "ttft_ms": "TTFT",
}


def curve_tables(
    curves: Mapping[str, Sequence[Point]], bests: Sequence[Point], measure: Measure
) -> Iterator[Block]:
    """A table for each system, then the intervals of the points in them."""
    shown = []
    kept = {point.system: point for point in bests}
    for system, curve in curves.items():
        points = spread(curve, kept[system])
        shown += points
        title = wording.priced_name(system, any(point.price_estimated for point in points))
        headers = (*rate_headers(measure), *_HEADERS)
        rows = [_row(point, measure) for point in points]
        yield Table(title, headers, ">>>>>>~<", rows, _mode_note(curve))
    if rules := list(dict.fromkeys(rule for point in shown for rule in point.broken_rules)):
        yield Bullets("Points marked ! cannot run, because", rules)
    yield from _intervals(shown)


def marked(layout: str, point: Point) -> str:
    """A point's layout, with a sign if its engine cannot run it."""
    return layout if point.runnable else f"! {layout}"


def rate_headers(measure: Measure) -> tuple[str, str]:
    """Of interactivity and of throughput, each on two lines."""
    return "tok/s\n/user", "\n/".join(measure.unit.rsplit("/", 1))


def _xy(curve: Sequence[Point]) -> list[tuple[float, float]]:
    return [(interactivity(point), point.output_tok_s_per_gpu) for point in curve]


def spread(curve: Sequence[Point], kept: Point) -> list[Point]:
    """Both ends of a curve, and between them `kept` and the best points at round levels."""
    if len(curve) <= _MOST_ROWS:
        return list(curve)
    if curve[0].tok_s_per_user is None:  # With one output token the curve runs along TTFT.
        return [curve[n * (len(curve) - 1) // (_MOST_ROWS - 1)] for n in range(_MOST_ROWS)]
    at_levels = (best_point(curve, level) for level in _ROUND_LEVELS)
    rows = sorted({curve[0], *filter(None, at_levels), kept, curve[-1]}, key=interactivity)

    def gap_without(n: int) -> float:
        """How far apart a row's neighbours lie on the chart."""
        (x0, y0), (x1, y1) = _xy([rows[n - 1], rows[n + 1]])
        return (x1 - x0) / interactivity(curve[-1]) + (y0 - y1) / curve[0].output_tok_s_per_gpu

    while len(rows) > _MOST_ROWS:
        del rows[min((n for n in range(1, len(rows) - 1) if rows[n] is not kept), key=gap_without)]
    return rows


def _row(point: Point, measure: Measure) -> list[str]:
    layout = marked(layout_text(point), point)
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
