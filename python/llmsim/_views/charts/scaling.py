"""The chart of a training job's throughput and time against its count of GPUs."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from llmsim._base import wording
from llmsim._schema.training import Training, TrainingPoint
from llmsim._views.charts.parts import chart_style
from llmsim._views.points import trained_unit, training_layout
from llmsim._views.reports.training import job_in_words, run_cost, schedule, step_with_interval


def scaling_chart(training: Training, points: Sequence[TrainingPoint]) -> alt.ConcatChart:
    """A panel for throughput, and one for days or, with no token budget, for the step."""
    rows = [_chart_row(training, point) for point in points]
    counts = [point.gpus for point in points]
    x = alt.X("gpus:Q", title="GPUs")
    x = x.scale(type="log", domain=[counts[0] / 1.3, counts[-1] * 1.3], nice=False)
    base = alt.Chart(alt.InlineData(values=rows)).encode(x=x.axis(values=counts, format=","))
    titles = training_tips(training, points[0])
    tooltip = [alt.Tooltip(f"tip{n}:N", title=title) for n, title in enumerate(titles)]

    def panel(title: str, y: alt.Y, label: str) -> alt.LayerChart:
        placed = base.encode(y=y)
        layers = [
            placed.mark_line(strokeWidth=1.5, opacity=0.6),
            placed.mark_point(filled=True, size=60, opacity=1).encode(tooltip=tooltip),
            placed.mark_text(dx=6, dy=-11, fontSize=10).encode(text=f"{label}:N"),
        ]
        return alt.LayerChart(layer=layers, title=title, width=360, height=300)

    unit = trained_unit(training.best, "tokens")
    rate = alt.Y("tok_s_per_gpu:Q", title=f"{unit.capitalize()}/s per GPU")
    rate = rate.scale(domain=[0, 1.12 * max(point.tok_s_per_gpu for point in points)])
    times = [row["time"] for row in rows]
    time = alt.Y("time:Q", title="Days" if training.tokens else "Seconds").axis(tickCount=5)
    time = time.scale(type="log", domain=[min(times) / 1.5, max(times) * 1.5], nice=False)
    budget = f"Time for {wording.abridged(training.tokens)} {unit}" if training.tokens else ""
    return alt.ConcatChart(
        concat=[
            panel("Throughput, labelled with MFU", rate, "mfu_label"),
            panel(f"{budget}, without failures" if budget else "Time of a step", time, "label"),
        ],
        title=alt.Title(
            f"Scaling of {training.model} on {training.system}",
            subtitle=f"The best layout at each count; {job_in_words(training)}",
            anchor="start",
        ),
        config=chart_style(),
    )


def training_tips(training: Training, point: TrainingPoint) -> dict[str, str]:
    """By title, what a tooltip says of a point."""
    tips = {
        "GPUs": f"{point.gpus:,}",
        "Layout": training_layout(point),
        "Schedule": schedule(point),
        "Step [80% interval]": step_with_interval(point),
        f"{trained_unit(point, 'tokens').capitalize()}/s per GPU": wording.figure(
            point.tok_s_per_gpu
        ),
        "MFU": f"{point.mfu:.1%}",
        "Days": wording.figure(point.days),
        "Cost": run_cost(training, point.usd),
    }
    return {title: text for title, text in tips.items() if text}


def _chart_row(training: Training, point: TrainingPoint) -> dict[str, Any]:
    time = point.step_s if point.days is None else point.days
    labels = {"mfu_label": f"{point.mfu:.0%}", "label": wording.figure(time)}
    tips = {f"tip{n}": text for n, text in enumerate(training_tips(training, point).values())}
    return {"gpus": point.gpus, "tok_s_per_gpu": point.tok_s_per_gpu, "time": time} | labels | tips
