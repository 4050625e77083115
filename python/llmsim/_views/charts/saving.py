"""Altair charts, each written once for notebooks, HTML, SVG and PNG."""

import warnings
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from llmsim._base import wording
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import PathLike
from llmsim._base.ledger import ChartWarning, is_running
from llmsim._views.measures import Measure
from llmsim._views.point import Point, interval

if TYPE_CHECKING:
    import altair

_Chart = TypeVar("_Chart", bound="altair.TopLevelMixin")
_SUFFIXES = (".svg", ".png", ".html")


def frontier_chart(
    points: Sequence[Point], model: str, isl: int, osl: int, measure: Measure
) -> "altair.LayerChart":
    """Throughput against interactivity or, where one output token leaves none, against TTFT."""
    import altair as alt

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


def chart_style() -> "altair.Config":
    """What all charts have in common."""
    import altair as alt

    return alt.Config(
        axis=alt.AxisConfig(gridColor="#eeeeee"), legend=alt.LegendConfig(symbolOpacity=1)
    )


def point_tips(point: Point) -> dict[str, str]:
    """By title, what a tooltip says of a point."""

    def ranged(key: str, spell: Callable[[float], str] = wording.figure) -> str:
        return spell(getattr(point, key)) + wording.bracket(interval(point, key), spell)

    return {
        "System": point.system,
        "Layout": wording.layout(point),
        "GPUs": wording.gpu_arithmetic(point),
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


def check_chart_file(destination: PathLike) -> Path:
    """The path, once it is known that a chart can be saved there."""
    if Path(destination).suffix.lower() not in _SUFFIXES:
        raise InputError(f"--plot: '{destination}' must end in .svg, .png or .html")
    return check_destination(destination, "--plot")


def draw_and_save(draw: Callable[[], _Chart], path: PathLike | None) -> _Chart:
    """The chart, saved if there is a path. That is checked first, since drawing may search.

    Inside a command, a chart that cannot be saved is only a warning, which spares the answer.
    """
    destination = None if path is None else check_chart_file(path)
    chart = draw()
    if destination is not None:
        try:
            write_file(destination, _rendered(chart, destination.suffix.lower()), "--plot")
        except (OSError, InputError) as error:
            if not is_running():
                raise
            cause = str(error).removeprefix("--plot: ")
            warnings.warn(f"--plot: no chart was saved; {cause}", ChartWarning, stacklevel=4)
    return chart


def render_svg(chart: "altair.TopLevelMixin") -> str:
    """For a notebook, the chart as SVG text, or else a paragraph on why there is none."""
    try:
        return _rendered(chart, ".svg").decode()
    except OSError as error:
        return f"<p>No chart: {escape(str(error))}</p>"


def _rendered(chart: "altair.TopLevelMixin", suffix: str) -> bytes:
    import altair as alt

    from llmsim._views.renderer import convert, runtime_script

    with alt.data_transformers.enable("default", max_rows=None):  # The data goes in the file.
        spec = chart.to_dict()
    if suffix == ".svg":
        return convert("vegalite_to_svg", vl_spec=spec)
    if suffix == ".png":
        return convert("vegalite_to_png", vl_spec=spec, scale=2)
    from llmsim._views.markup import render

    options = {"actions": {"export": True, "editor": False, "source": False}}
    return render("chart.html", runtime=runtime_script(), spec=spec, options=options).encode()
