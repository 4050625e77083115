"""The chart of a frontier, and what a tooltip says of a point."""

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt

from llmsim._base import wording
from llmsim._schema.point import Point
from llmsim._views.charts.parts import chart_style
from llmsim._views.measures import Measure
from llmsim._views.points import gpu_arithmetic, interval, layout_text


def frontier_chart(
    points: Sequence[Point], model: str, isl: int, osl: int, measure: Measure
) -> alt.LayerChart:
    """Throughput against interactivity or, where one output token leaves none, against TTFT."""
    rows = [_chart_row(point, measure) for point in points]
    systems = list(dict.fromkeys(row["system"] for row in rows))
    x = (
        alt.X("tok_s_per_user:Q", title="Interactivity (tokens/s per user)")
        if osl > 1
        else alt.X("ttft_ms:Q", title="Time to first token (ms)")
    )
    base = alt.Chart(alt.InlineData(values=rows)).encode(
        x=x.axis(tickCount=10).scale(zero=True),
        y=alt.Y(f"{measure.key}:Q", title=measure.title),
        color=alt.Color("system:N", title="System", sort=systems).legend(labelLimit=260),
    )
    modes = alt.Scale(domain=["aggregated", "disaggregated"], range=["circle", "triangle-up"])
    marks = base.mark_point(filled=True, size=45, opacity=0.9).encode(
        shape=alt.Shape("mode:N", title="Mode", scale=modes),
        tooltip=[
            alt.Tooltip(f"tip{n}:N", title=title) for n, title in enumerate(point_tips(points[0]))
        ],
    )
    banded = any(point.low_output_tok_s_per_gpu is not None for point in points)
    subtitle = wording.lengths(isl, osl) + (
        "; a band is the 80% interval of throughput" if banded else ""
    )
    heading = wording.headline(f"Serving frontier of {model}", points[0].projected)
    title = alt.Title(heading, subtitle=subtitle, anchor="start")
    lines = base.mark_line(strokeWidth=1.5, opacity=0.6)
    band = base.mark_area(opacity=0.13).encode(
        y=alt.Y(f"low_{measure.key}:Q", title=measure.title), y2=f"high_{measure.key}:Q"
    )
    layers = [band, lines, marks] if banded else [lines, marks]
    return alt.LayerChart(layer=layers, title=title, width=640, height=380, config=chart_style())


def point_tips(point: Point) -> dict[str, str]:
    """By title, what a tooltip says of a point."""

    def ranged(key: str, spell: Callable[[float], str] = wording.figure) -> str:
        return spell(getattr(point, key)) + wording.bracket(interval(point, key), spell)

    return {
        "System": point.system,
        "Layout": layout_text(point),
        "GPUs": gpu_arithmetic(point),
        "Users": f"{point.concurrency:,}",
        "Prefill chunk": wording.tokens(point.choices["prefill_chunk"]),
        "TTFT": ranged("ttft_ms", wording.duration),
        "Tokens/s per user": ranged("tok_s_per_user"),
        "Tokens/s per GPU": ranged("output_tok_s_per_gpu"),
        "$/M output tokens": wording.flagged(
            ranged("usd_per_m_output_tokens"), point.price_estimated
        )
        or "no price",
        "Tokens/s per MW": wording.figure(point.output_tok_s_per_mw) or "no TDP",
        "Caveats": "; ".join(point.caveats) or "none",
    }


def _chart_row(point: Point, measure: Measure) -> dict[str, Any]:
    drawn = {key: getattr(point, key) for key in ("mode", "tok_s_per_user", "ttft_ms", measure.key)}
    low, high = measure.interval(point) or (None, None)
    band = {f"low_{measure.key}": low, f"high_{measure.key}": high}
    tips = {f"tip{n}": text for n, text in enumerate(point_tips(point).values())}
    return {"system": measure.name_of(point)} | drawn | band | tips
