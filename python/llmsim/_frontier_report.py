"""What a planner reads of a frontier: a verdict, a chart and a few points for each system."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from llmsim import _wording as wording
from llmsim._frontier import Frontier
from llmsim._point import Point, best_point, interactivity, interval
from llmsim._report import Block, Bullets, Scatter, Table
from llmsim._wording import figure

_ROUND_LEVELS = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 2000, 5000)
_VERDICT_LEVEL = 50  # Tokens/s per user: a usual target for chat.
_MOST_ROWS = 7
_MOST_MODE_CHANGES = 3
_LAYOUT_WIDTH = 22  # What the other columns usually leave of 100.

_HEADERS = ("tok/s\n/user", "tok/s\n/GPU", "$/M\ntokens", "TTFT", "users", "chunk")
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

    lengths = wording.lengths(frontier.isl, frontier.osl)
    yield f"{frontier.model}, {lengths}. {_verdict(frontier, list(curves.values()))}"
    if frontier.osl > 1:
        yield Scatter("tok/s/user", "tok/s/GPU", {n: _xy(curve) for n, curve in curves.items()})
    shown = []
    for system, curve in curves.items():
        rows = _spread(curve)
        shown += rows
        headers = (*_HEADERS, "layout", "GPUs = workers x size")
        yield Table(system, headers, ">>>>>>~<", [_row(p) for p in rows], _mode_note(curve))
    yield _key(frontier, shown)
    yield from _intervals(shown)
    if frontier.assumptions:
        yield Bullets("Assumptions", frontier.assumptions)


def _xy(curve: Sequence[Point]) -> list[tuple[float, float]]:
    return [(interactivity(point), point.output_tok_s_per_gpu) for point in curve]


def _verdict(frontier: Frontier, curves: Sequence[Sequence[Point]]) -> str:
    level = frontier.min_tok_s_per_user or _common_level(curves)
    bests = [point for curve in curves if (point := best_point(curve, level))]
    leader, *others = sorted(bests, key=lambda point: -point.output_tok_s_per_gpu)

    text = f"At {level:,g} tok/s/user or more, " if level else "At best, "
    text += f"{leader.system} gives {figure(leader.output_tok_s_per_gpu)} tok/s/GPU"
    ends = interval(leader, "output_tok_s_per_gpu")
    likely = f"80% interval {wording.span(ends)}; " if ends else ""
    text += f" ({likely}TTFT {wording.duration(leader.ttft_ms)})"
    if leader.usd_per_m_output_tokens is not None:
        text += f" for ${figure(leader.usd_per_m_output_tokens)} per million output tokens"
    ratios = [
        f"{leader.output_tok_s_per_gpu / other.output_tok_s_per_gpu:.2f}x {other.system}"
        for other in others
    ]
    text += f"; its throughput is {' and '.join(ratios)}." if ratios else "."

    priced = [point for point in bests if point.usd_per_m_output_tokens is not None]
    cheapest = min(priced, key=lambda point: point.usd_per_m_output_tokens or 0, default=leader)
    if cheapest is not leader:
        among = "" if len(priced) == len(bests) else " of those with a price"
        cost = figure(cheapest.usd_per_m_output_tokens)
        text += f" The cheapest{among} is {cheapest.system}, at ${cost} per million."
    return text


def _common_level(curves: Sequence[Sequence[Point]]) -> float:
    """The usual target, or the nearest round level below it that every system reaches."""
    reach = min(_VERDICT_LEVEL, *(interactivity(curve[-1]) for curve in curves))
    return max((level for level in _ROUND_LEVELS if level <= reach), default=0)


def _spread(curve: Sequence[Point]) -> list[Point]:
    """Both ends of a curve, and between them the best points at round levels."""
    if len(curve) <= _MOST_ROWS:
        return list(curve)
    if curve[0].tok_s_per_user is None:  # With one output token the curve runs along TTFT.
        return [curve[n * (len(curve) - 1) // (_MOST_ROWS - 1)] for n in range(_MOST_ROWS)]
    at_levels = (best_point(curve, level) for level in _ROUND_LEVELS)
    rows = list(dict.fromkeys([curve[0], *filter(None, at_levels), curve[-1]]))
    kept = best_point(curve, _VERDICT_LEVEL)

    def gap_without(n: int) -> float:
        """How far apart a row's neighbours lie on the chart."""
        (x0, y0), (x1, y1) = _xy([rows[n - 1], rows[n + 1]])
        return (x1 - x0) / interactivity(curve[-1]) + (y0 - y1) / curve[0].output_tok_s_per_gpu

    while len(rows) > _MOST_ROWS:
        del rows[min((n for n in range(1, len(rows) - 1) if rows[n] is not kept), key=gap_without)]
    return rows


def _row(point: Point) -> list[str]:
    layout = wording.layout(point)
    return [
        figure(point.tok_s_per_user),
        figure(point.output_tok_s_per_gpu),
        figure(point.usd_per_m_output_tokens),
        wording.duration(point.ttft_ms),
        f"{point.concurrency:,}",
        wording.tokens(point.choices["prefill_chunk"]),
        layout if len(layout) <= _LAYOUT_WIDTH else layout.replace(" → ", "\n→ "),
        wording.gpu_arithmetic(point),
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
    layouts = " ".join(wording.layout(point) for point in shown)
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
