"""The chart of a frontier, and what a tooltip says of a point."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import altair as alt

from llmsim._base import wording
from llmsim._schema.point import Point
from llmsim._views.charts.parts import chart_style
from llmsim._views.measures import Measure
from llmsim._views.points import gpu_arithmetic, interval, layout_text

_X_TITLES = {
    "tok_s_per_user": "Interactivity (tokens/s per user)",
    "ttft_ms": "Time to first token (ms)",
}


class Curves(NamedTuple):
    """All that a frontier's chart depends on, but its rows."""

    systems: tuple[str, ...]
    measure: Measure
    x: str
    banded: bool

    @classmethod
    def of(cls, points: Sequence[Point], osl: int, measure: Measure) -> Self:
        """Those of a frontier's points."""
        return cls(
            tuple(dict.fromkeys(map(measure.name_of, points))),
            measure,
            "tok_s_per_user" if osl > 1 else "ttft_ms",
            any(point.low_output_tok_s_per_gpu is not None for point in points),
        )

    def layers(self, rows: alt.InlineData | alt.NamedData, tooltip: Any) -> list[alt.Chart]:
        """The band if there is one, the lines and the points. Each row is a `chart_row`."""
        key, title = self.measure.key, self.measure.title
        base = alt.Chart(rows).encode(
            x=alt.X(f"{self.x}:Q", title=_X_TITLES[self.x]).axis(tickCount=10).scale(zero=True),
            y=alt.Y(f"{key}:Q", title=title),
            color=alt.Color("system:N", title="System", sort=self.systems).legend(labelLimit=260),
        )
        modes = alt.Scale(domain=["aggregated", "disaggregated"], range=["circle", "triangle-up"])
        marks = base.mark_point(filled=True, size=45, opacity=0.9).encode(
            shape=alt.Shape("mode:N", title="Mode", scale=modes),
            tooltip=tooltip,
        )
        lines = base.mark_line(strokeWidth=1.5, opacity=0.6)
        band = base.mark_area(opacity=0.13).encode(
            y=alt.Y(f"low_{key}:Q", title=title), y2=f"high_{key}:Q"
        )
        return [band, lines, marks] if self.banded else [lines, marks]


def frontier_chart(
    points: Sequence[Point], model: str, isl: int, osl: int, measure: Measure
) -> alt.LayerChart:
    """Throughput against interactivity or, where one output token leaves none, against TTFT."""
    rows = [
        chart_row(point, measure)
        | {f"tip{n}": text for n, text in enumerate(point_tips(point).values())}
        for point in points
    ]
    tooltip = [alt.Tooltip(f"tip{n}:N", title=tip) for n, tip in enumerate(point_tips(points[0]))]
    drawn = Curves.of(points, osl, measure)
    subtitle = wording.lengths(isl, osl) + (
        "; a band is the 80% interval of throughput" if drawn.banded else ""
    )
    heading = wording.headline(f"Serving frontier of {model}", points[0].projected)
    title = alt.Title(heading, subtitle=subtitle, anchor="start")
    layers = drawn.layers(alt.InlineData(values=rows), tooltip)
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


def chart_row(point: Point, measure: Measure) -> dict[str, Any]:
    """What the chart draws of a point."""
    drawn = {key: getattr(point, key) for key in ("mode", "tok_s_per_user", "ttft_ms", measure.key)}
    low, high = measure.interval(point) or (None, None)
    band = {f"low_{measure.key}": low, f"high_{measure.key}": high}
    return {"system": measure.name_of(point)} | drawn | band
