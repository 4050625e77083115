"""The charts around a study's headline. None has a `config`, so they can stand side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from llmsim._base import wording
from llmsim._schema.point import Point
from llmsim._schema.question import Assumption
from llmsim._views.charts.parts import chart_of, tips, titled
from llmsim._views.points import (
    best_point,
    gpu_arithmetic,
    interactivity,
    layout_text,
)
from llmsim._views.reports.study import published
from llmsim._workflows.study.searches import (
    Headline,
    assumed_paths,
    ratio_map,
    ratio_with,
    system_frontiers,
    tp_drops,
    tp_frontiers,
)

_WIDTH = 520
_HEIGHT = 340
_OURS = "#4c78a8"
_THEIRS = "#e45756"


def frontiers_chart(headline: Headline) -> alt.LayerChart:
    """The frontier of each system, with its layouts and the limit on interactivity."""
    curves = system_frontiers(headline)
    bests = {name: best_point(points, headline.limit or 0) for name, points in curves.items()}
    rings = _on_frontier_axes([_point_row(name, p) for name, p in bests.items() if p], curves)
    title = titled(
        wording.headline(f"Frontiers of {headline.model}", headline.row.projected),
        f"{wording.lengths(headline.isl, headline.osl)}; a ring is the best within the limit",
        *(f"{name}: {layout_text(point)}" for name, point in bests.items() if point),
        *_absent(curves),
    )
    return _frontier_layers(headline, curves, [rings.mark_point(size=110, opacity=1)], title)


def tp_chart(headline: Headline) -> alt.LayerChart:
    """The baseline's frontier at each TP, with what each doubling takes from throughput."""
    by_degree = tp_frontiers(headline)
    curves = {f"TP{tp}": points for tp, points in by_degree.items()}
    drops = tp_drops(headline, by_degree)
    ends = [_point_row(f"TP{p.tp}", p) for drop in drops for p in (drop.before, drop.after)]
    sentences = [
        f"TP{drop.tp} to TP{2 * drop.tp}: throughput {'falls' if drop.share >= 0 else 'rises'} "
        f"{abs(drop.share):.0%} at {drop.tok_s_per_user:.3g} tokens/s per user"
        for drop in drops
    ]
    heading = wording.headline("The baseline at each TP", headline.row.projected)
    title = titled(heading, headline.over.title, *sentences, *_absent(curves))
    marks = _on_frontier_axes(ends, curves).mark_point(size=110, opacity=1)
    return _frontier_layers(headline, curves, [marks], title)


def assumptions_chart(headline: Headline) -> alt.VConcatChart:
    """The ratio at each swept value of each assumption."""
    paths = assumed_paths(headline)
    swept = [each for each in headline.study.assumptions if each.sweep and each.path in paths]
    row = headline.row
    lines = [wording.headline(row.title, row.projected), "The dark bar is the assumed value"]
    if row.published is not None:
        lines[-1] += f", and the red line the published figure, {published(row)}"
    return alt.VConcatChart(
        vconcat=[_sweep_panel(headline, each, each is swept[-1]) for each in swept],
        title=titled("What the ratio hangs on", *(lines if swept else ["Nothing is swept"])),
        spacing=8,
        resolve=alt.Resolve(scale=alt.ScaleResolveMap(x="shared")),
    )


def map_chart(headline: Headline) -> alt.LayerChart:
    """The ratio over input length and interactivity."""
    base = chart_of(
        [
            {
                "isl": wording.tokens(isl),
                "level": level,
                "ratio": ratio.value,
                "label": _ratio_label(ratio.value),
                "why": ratio.problem,
                "own": (isl, level) == (headline.isl, headline.limit),
            }
            for (isl, level), ratio in ratio_map(headline).items()
        ]
    ).encode(
        x=alt.X("isl:O", title="Input tokens", sort=None).axis(labelAngle=0),
        y=alt.Y("level:O", title="Least interactivity (tokens/s per user)", sort="descending"),
        tooltip=tips(label="Ratio", why="Note"),
    )
    shade = alt.Color("ratio:Q", title="Ratio").scale(type="log", range=["#f3f7fb", "#6ba3d6"])
    layers = [
        base.mark_rect(color="#dddddd"),
        base.transform_filter("datum.ratio !== null").mark_rect().encode(color=shade),
        base.transform_filter("datum.own").mark_rect(filled=False, stroke="black", strokeWidth=2),
        base.mark_text().encode(text="label:N"),
    ]
    title = titled(
        "The ratio over input length and interactivity",
        wording.headline(headline.row.title, headline.row.projected),
        "A frame marks the row's own question; with no ratio, a side misses its limits",
    )
    return alt.LayerChart(layer=layers, title=title, width=_WIDTH, height=_HEIGHT)


def _sweep_panel(headline: Headline, assumption: Assumption, last: bool) -> alt.LayerChart:
    values = list(assumption.sweep)
    if assumption.value not in values:
        values.append(assumption.value)
    rows = []
    for value in values:
        ratio = ratio_with(headline.row, {assumption.path: value})
        assumed = value == assumption.value
        label = _ratio_label(ratio.value) + (", assumed" if assumed else "")
        bar = {"ratio": ratio.value or 0, "colour": _OURS if assumed else "#b9cde3"}
        rows.append({"value": value, "label": label, "why": ratio.problem} | bar)
    x = alt.X("ratio:Q", title="Ratio" if last else None).axis(labels=last, ticks=last, tickCount=8)
    base = chart_of(rows).encode(
        x=x, y=alt.Y("value:N", title=None, sort=None), tooltip=tips(label="Ratio", why="Note")
    )
    layers = [
        base.mark_bar().encode(color=alt.Color("colour:N").scale(None)),
        base.mark_text(align="left", fontSize=10).encode(x=alt.value(_WIDTH + 8), text="label:N"),
    ]
    if headline.row.published is not None:
        rule = chart_of([{"ratio": headline.row.published}]).mark_rule(color=_THEIRS, strokeWidth=2)
        layers.append(rule.encode(x=x))
    title = alt.Title(assumption.title, anchor="start", frame="group", fontSize=11, offset=2)
    return alt.LayerChart(layer=layers, title=title, width=_WIDTH, height=15 * len(rows))


def _frontier_layers(
    headline: Headline,
    curves: Mapping[str, Sequence[Point]],
    extra: list[alt.Chart],
    title: alt.Title,
) -> alt.LayerChart:
    rows = [_point_row(name, point) for name, points in curves.items() for point in points]
    base = _on_frontier_axes(rows, curves)
    layers = [base.mark_line(strokeWidth=1.5), base.mark_circle(size=14), *extra]
    if headline.limit:
        limit = chart_of([{"x": headline.limit}]).encode(x="x:Q")
        layers += [
            limit.mark_rule(strokeDash=[4, 4]),
            limit.mark_text(align="left", dx=4, y=8, text=f"limit: {headline.limit:g}"),
        ]
    return alt.LayerChart(layer=layers, title=title, width=_WIDTH, height=_HEIGHT)


def _on_frontier_axes(rows: list[dict[str, Any]], curves: Mapping[str, object]) -> alt.Chart:
    chart: alt.Chart = chart_of(rows).encode(
        x=alt.X("x:Q", title="Interactivity (tokens/s per user)").axis(tickCount=10),
        y=alt.Y("y:Q", title="Throughput (output tokens/s per GPU)"),
        color=alt.Color("curve:N", title=None)
        .scale(domain=list(curves))
        .legend(orient="bottom", labelLimit=260),
        tooltip=tips(curve="Curve", layout="Layout", gpus="GPUs", speed="Tokens/s"),
    )
    return chart


def _point_row(curve: str, point: Point) -> dict[str, Any]:
    x, y = interactivity(point), point.output_tok_s_per_gpu
    return {
        "curve": curve,
        "x": x,
        "y": y,
        "layout": layout_text(point),
        "gpus": gpu_arithmetic(point),
        "speed": f"{wording.figure(x)} for a user, {wording.figure(y)} for a GPU",
    }


def _absent(curves: Mapping[str, Sequence[Point]]) -> list[str]:
    return [f"{name} has no feasible point" for name, points in curves.items() if not points]


def _ratio_label(ratio: float | None) -> str:
    return "no ratio" if ratio is None else wording.times(ratio)
