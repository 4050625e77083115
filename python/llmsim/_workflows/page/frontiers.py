"""A page's frontiers, with a switch for the measure and each point's breakdown under the mouse."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import altair as alt

from llmsim._base import wording
from llmsim._base.errors import InputError
from llmsim._commands.asking import InfeasibleError
from llmsim._commands.compare import compare
from llmsim._commands.estimate import estimate
from llmsim._commands.frontier import bare_frontier
from llmsim._commands.train import Training
from llmsim._schema.estimate import StepBreakdown
from llmsim._views.charts.frontier import point_tips
from llmsim._views.charts.parts import chart_style
from llmsim._views.charts.scaling import training_tips
from llmsim._views.measures import measure_for
from llmsim._views.page import ROWS, Figure, Part
from llmsim._views.points import step_interval, trained_unit
from llmsim._workflows.page.subjects import Subject

_SWITCH = {"gpu": "Per GPU", "dollar": "Per dollar", "megawatt": "Per megawatt"}
_TRAINED = {
    "gpu": "Trained {}/s per GPU",
    "dollar": "Trained {} per dollar",
    "megawatt": "Trained {}/s per facility megawatt",
}
_LARGEST_PARTS = 4
_Row = dict[str, Any]


def frontier_parts(subjects: Sequence[Subject]) -> Iterator[Part]:
    """A figure and its caption. The subjects all serve, or all train."""
    trains = subjects[0].file.trains
    by_ttft = not trains and any(str(each.file.keywords["osl"]) == "1" for each in subjects)
    rows: list[_Row] = []
    for n, subject in enumerate(subjects):
        twin = any(other.title == subject.title for other in subjects[:n])
        name = f"{subject.title} ({n + 1})" if twin else subject.title
        found = _training_rows(subject) if trains else _serving_rows(subject, by_ttft)
        rows += [_named(row, name) for row in found]
    if not rows:
        return
    if trains:
        counts = sorted({row["x"] for row in rows})
        x = alt.X("x:Q", title="GPUs").scale(type="log", nice=False, padding=20)
        x = x.axis(values=counts, format=",")
        yield "The best layout on fewer and more GPUs, with the layout free and the same batch."
    else:
        title = "Time to first token (ms)" if by_ttft else "Interactivity (tokens/s per user)"
        x = alt.X("x:Q", title=title).scale(zero=True).axis(tickCount=10)
        yield "Each point is a deployment that no other beats on both speed and throughput."
    limits = {limit for each in subjects if not by_ttft and (limit := _limit(each))}
    units = " or ".join(sorted({trained_unit(s.best, "tokens") for s in subjects if s.best}))
    titles = {p: _TRAINED[p].format(units) if trains else measure_for(p).title for p in _SWITCH}
    yield Figure(
        {
            label: _view(rows, per, x, titles[per], limits)
            for per, label in _SWITCH.items()
            if any(row[per] for row in rows)
        },
        rows,
    )
    yield "Hover over a point for its layout and its step. A band is the 80% interval."
    for per, lack in (("dollar", "price"), ("megawatt", "power rating")):
        if names := ", ".join(dict.fromkeys(row["name"] for row in rows if not row[per])):
            yield f"Left out per {per}, for want of a {lack}: {names}."


def _view(
    rows: Sequence[_Row], per: str, x: alt.X, title: str, limits: Iterable[float]
) -> alt.LayerChart:
    name = "priced_name" if per == "dollar" else "name"
    colour = alt.Color(f"{name}:N", title=None)
    colour = colour.scale(domain=list(dict.fromkeys(row[name] for row in rows)))
    base = (
        alt.Chart(alt.NamedData(ROWS))
        .transform_filter(f"datum.{per} > 0")
        .encode(x=x, color=colour.legend(orient="top", labelLimit=420, columns=2))
    )
    placed = base.encode(y=alt.Y(f"{per}:Q", title=title))
    band = base.transform_filter("datum.low > 0").transform_calculate(
        bottom=f"datum.{per} * datum.low", top=f"datum.{per} * datum.high"
    )
    layers = [
        band.mark_area(opacity=0.12).encode(y=alt.Y("bottom:Q", title=title), y2="top:Q"),
        placed.mark_line(strokeWidth=1.5),
        # The clear outline makes a small point easy to hit.
        placed.mark_circle(size=30, opacity=1, stroke="transparent", strokeWidth=8).encode(
            tooltip="tips:N"
        ),
    ]
    if marked := [{"x": limit, "label": f"limit: {limit:g}"} for limit in sorted(limits)]:
        rule = alt.Chart(alt.InlineData(values=marked)).encode(x="x:Q")
        layers[1:1] = [
            rule.mark_rule(strokeDash=[4, 4]),
            rule.mark_text(align="left", dx=4, y=8).encode(text="label:N"),
        ]
    return alt.LayerChart(layer=layers, width=820, height=400, config=chart_style())


def _limit(subject: Subject) -> float | None:
    return getattr(subject.answer, "min_tok_s_per_user", None) or None


def _named(row: _Row, name: str) -> _Row:
    return row | {"name": name, "priced_name": wording.priced_name(name, row["estimated"])}


def _serving_rows(subject: Subject, by_ttft: bool) -> Iterator[_Row]:
    """The whole frontier, on both sides of the limit on interactivity."""
    unlimited = (*subject.settings, "scenario.min_tok_s_per_user=null")
    try:
        points = bare_frontier(
            scenario=subject.scenario, system=subject.system, set=unlimited
        ).points
    except InfeasibleError:
        return
    for point in points:
        terms = estimate(point)
        steps = {"Decode step": terms.decode_step, "Prefill step": terms.prefill_step}
        rate = point.output_tok_s_per_gpu
        yield {per: measure_for(per).of(point) for per in _SWITCH} | {
            "x": point.ttft_ms if by_ttft else point.tok_s_per_user,
            "low": (point.low_output_tok_s_per_gpu or 0) / rate,
            "high": (point.high_output_tok_s_per_gpu or 0) / rate,
            "estimated": point.price_estimated,
            "tips": point_tips(point) | {name: _step(s) for name, s in steps.items() if s},
        }


def _training_rows(subject: Subject) -> Iterator[_Row]:
    training = subject.answer
    if not isinstance(training, Training):
        return
    # A GPU's price and power are the same at every count, so one point gives each measure's scale.
    scales = dict.fromkeys(_SWITCH, 0.0)
    for per in _SWITCH:
        with suppress(InputError):  # The system has no price, or no power rating.
            side = compare(subject.scenario, subject.scenario, per=per, set=subject.settings).a
            scales[per] = (side.throughput or 0) / training.best.tok_s_per_gpu
    for point in training._scaled():
        shortest, longest = step_interval(point) or (None, None)
        parts = {_part_name(key): time for key, time in vars(point.parts).items()}
        yield {per: point.tok_s_per_gpu * scale for per, scale in scales.items()} | {
            "x": point.gpus,
            "low": point.step_s / longest if longest else 0,
            "high": point.step_s / shortest if shortest else 0,
            "estimated": training.price_estimated,
            "tips": training_tips(training, point) | {"Where a step goes": _largest(parts)},
        }


def _part_name(key: str) -> str:
    kind, _, rest = key.removesuffix("_s").partition("_")
    return f"{kind.upper()} {rest}" if rest else kind


def _step(step: StepBreakdown) -> str:
    times = {operator.name: operator.time_ms for operator in step.operators}
    return f"{wording.duration(step.time_ms)}: {_largest(times)}"


def _largest(times: Mapping[str, float]) -> str:
    total = sum(times.values())
    names = sorted(times, key=lambda name: -times[name])[:_LARGEST_PARTS]
    return ", ".join(f"{name} {times[name] / total:.0%}" for name in names if times[name])
