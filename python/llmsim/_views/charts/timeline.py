"""The chart of a replay: its load, its queue and its latency over time."""

import altair as alt

from llmsim._schema.replay import Replay
from llmsim._views.charts.parts import chart_style
from llmsim._views.reports.replay import deployment_in_words, load_in_words, time_unit

_PANELS = {
    "arrivals_per_s": "Arrivals/s",
    "output_tok_s": "Output tokens/s",
    "in_flight": "Requests in flight",
    "waiting": "Without a first token",
    "p95_ttft_ms": "p95 TTFT (ms)",
}


def timeline_chart(replay: Replay) -> alt.VConcatChart:
    """A panel for each figure of the timeline, over one axis of time."""
    unit, scale = time_unit(replay)
    rows = [vars(moment) | {"time": moment.start_s / scale} for moment in replay.timeline]
    titles = {"time": unit.capitalize()} | _PANELS
    tooltip = [alt.Tooltip(f"{k}:Q", title=title, format=",.3~r") for k, title in titles.items()]
    panels = []
    for key, title in _PANELS.items():
        x = alt.X("time:Q", title=titles["time"] if key == "p95_ttft_ms" else None)
        x = x.scale(domain=[0, replay.duration_s / scale], nice=False).axis(tickCount=10)
        y = alt.Y(f"{key}:Q", title=title).axis(tickCount=4, minExtent=48)
        panel = alt.Chart(alt.InlineData(values=rows), width=680, height=105)
        line = panel.mark_line(strokeWidth=1.5, point=alt.OverlayMarkDef(size=10))
        panels.append(line.encode(x=x, y=y, tooltip=tooltip))
    subtitle = load_in_words(replay) + ("; overloaded" if replay.overloaded else "")
    return alt.VConcatChart(
        vconcat=panels,
        spacing=10,
        title=alt.Title(deployment_in_words(replay), subtitle=subtitle, anchor="start"),
        config=chart_style(),
    )
