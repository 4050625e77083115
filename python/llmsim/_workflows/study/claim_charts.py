"""The charts of a study's claims. Each label stands beside a bar of its own, so none can cross."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import mul
from typing import Any

import altair as alt

from llmsim._base.wording import times
from llmsim._schema.studies import Study, StudyRow
from llmsim._views.charts.parts import chart_of, tips, titled
from llmsim._views.reports.study import published, simulated, ways
from llmsim._views.side import claims
from llmsim._workflows.study.searches import constant_sweeps

_WIDTH = 420
_BAR = 13
_COLOURS = {
    "published": "#e45756",
    "as projected": "#4c78a8",
    "measured software": "#72b7b2",
    "simulated": "#4c78a8",
}
_Claims = Sequence[Sequence[StudyRow]]


def rows_chart(study: Study) -> alt.VConcatChart:
    """Published against simulated, in a panel for each unit."""
    listed = list(claims(study).values())
    panels = [
        _bars(study, [rows for rows in listed if rows[0].unit == unit], "id", unit)
        for unit in dict.fromkeys(row.unit for row in study.rows)
    ]
    return alt.VConcatChart(vconcat=panels, title=titled("Published and simulated"))


def ladder_chart(study: Study) -> alt.LayerChart:
    """Each rung in each way."""
    chart = _bars(study, [claims(study)[claim] for claim in study.ladder], "title", "x")
    chart.title = titled(study.title, "Each later rung changes the first as its name says")
    return chart


def tables_chart(study: Study) -> alt.ConcatChart:
    """For each table, its sides over the first, per GPU and per dollar."""
    groups: dict[tuple[str, str | None], list[list[StudyRow]]] = {}
    for rows in claims(study).values():
        if rows[0].table:
            groups.setdefault((rows[0].table, rows[0].per), []).append(rows)
    panels = []
    for (table, per), listed in groups.items():
        panels.append(_bars(study, listed, "title", f"Over {listed[0][0].title}"))
        panels[-1].title = titled(f"{table}, per {'GPU' if per == 'gpu' else per}")
    return alt.ConcatChart(concat=panels, columns=2, spacing=30, title=titled(study.title))


def distance_chart(study: Study) -> alt.VConcatChart:
    """For each rung, a waterfall from its measured ratio to its projected one."""
    rungs = [rows for rows in claims(study).values() if rows[0].distance]
    return alt.VConcatChart(
        vconcat=[_waterfall(rows[0], rows[1], rows is rungs[-1]) for rows in rungs],
        title=titled(
            "What lies between measured software and the projection",
            "Each step is a cause's Shapley factor, so the order does not matter",
        ),
        spacing=10,
        resolve=alt.Resolve(scale=alt.ScaleResolveMap(x="shared")),
    )


def constants_chart(study: Study) -> alt.LayerChart:
    """The ratio of each rung at each swept value of each constant of the projection."""
    cells = [
        {
            "case": f"{constant.title} = {value}" + (" (used)" if value == constant.value else ""),
            "rung": rung,
            "label": "no ratio" if ratio.value is None else times(ratio.value),
            "used": value == constant.value,
            "why": ratio.problem or constant.source,
        }
        for constant, sweep in constant_sweeps(study)
        for value, ratios in sweep.items()
        for rung, ratio in zip(study.ladder, ratios, strict=True)
    ]
    base = chart_of(cells).encode(
        x=alt.X("rung:N", title=None, sort=None).axis(orient="top", labelAngle=0),
        y=alt.Y("case:N", title=None, sort=None).axis(labelLimit=260),
        tooltip=tips(label="Ratio", why="Note"),
    )
    shade = alt.Color("used:N").scale(domain=[True, False], range=["#dbe7f3", "white"]).legend(None)
    return alt.LayerChart(
        layer=[base.mark_rect().encode(color=shade), base.mark_text().encode(text="label:N")],
        title=titled("The projected ratios, with one constant changed"),
        width=105 * len(study.ladder),
        height=alt.Step(18),
    )


def _bar_rows(study: Study, listed: _Claims, key: str) -> Iterator[dict[str, Any]]:
    for rows in listed:
        names = ways(study)[-len(rows) :]
        bars = [("published", rows[0].published, published(rows[0]))]
        bars += [(way, row.simulated, simulated(row)) for way, row in zip(names, rows, strict=True)]
        claim = {"name": getattr(rows[0], key), "claim": rows[0].title}
        for source, value, label in bars:
            if label:
                yield claim | {"source": source, "value": value or 0, "label": label}


def _bars(study: Study, listed: _Claims, key: str, unit: str) -> alt.LayerChart:
    values = list(_bar_rows(study, listed, key))
    sources = [name for name in _COLOURS if any(each["source"] == name for each in values)]
    base = chart_of(values).encode(
        x=alt.X("value:Q", title="Ratio" if unit == "x" else unit).axis(tickCount=8),
        y=alt.Y("name:N", title=None, sort=None).axis(labelLimit=260),
        yOffset=alt.YOffset("source:N").scale(domain=sources),
        tooltip=tips(claim="Claim", label="Value"),
    )
    colour = alt.Color("source:N", title=None).legend(orient="bottom")
    colour = colour.scale(domain=sources, range=[_COLOURS[name] for name in sources])
    labels = base.mark_text(align="left", dx=4, fontSize=10).encode(text="label:N")
    return alt.LayerChart(
        layer=[base.mark_bar().encode(color=colour), labels],
        width=_WIDTH,
        height=round(1.3 * _BAR * len(sources) * len(listed)),
    )


def _waterfall(projected: StudyRow, measured: StudyRow, last: bool) -> alt.LayerChart:
    factors = [each.factor for each in projected.distance]
    levels = list(accumulate(factors, mul, initial=measured.simulated or 1))
    steps = [
        (each.cause.replace("_", " "), before, after, times(factor))
        for each, factor, before, after in zip(
            projected.distance, factors, levels[:-1], levels[1:], strict=True
        )
    ]
    steps.insert(0, ("measured software", levels[0], levels[0], f"ratio {simulated(measured)}"))
    steps.append(("as projected", levels[-1], levels[-1], f"ratio {simulated(projected)}"))
    rows = [
        {"step": step, "low": min(before, after), "high": max(before, after), "after": after}
        | {"label": label, "colour": "#4c78a8" if after >= before else "#e45756"}
        for step, before, after, label in steps
    ]

    def along(key: str) -> alt.X:
        x = alt.X(f"{key}:Q", title="Ratio, on a log scale" if last else None)
        return x.scale(type="log", nice=False, padding=55).axis(labels=last, ticks=last)

    base = chart_of(rows).encode(y=alt.Y("step:N", title=None, sort=None))
    layers = [
        base.mark_bar().encode(along("low"), x2="high:Q", color=alt.Color("colour:N").scale(None)),
        base.mark_tick(color="#333333", thickness=2, opacity=1).encode(along("after")),
        base.mark_text(align="left", dx=5, fontSize=10).encode(along("high"), text="label:N"),
    ]
    title = alt.Title(projected.title, anchor="start", frame="group", fontSize=11, offset=2)
    return alt.LayerChart(layer=layers, title=title, width=_WIDTH, height=15 * len(rows))
