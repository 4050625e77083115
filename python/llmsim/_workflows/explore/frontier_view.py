"""What the frontier's page shows for some fields. All of it is work for the desk."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import altair as alt

from llmsim._base import wording
from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import Progress
from llmsim._commands.estimate import estimate
from llmsim._commands.frontier import Frontier, bare_frontier, frontier
from llmsim._commands.hardware import hardware
from llmsim._commands.origins import keywords_of
from llmsim._schema.point import Point
from llmsim._views import charts, reports
from llmsim._views.blocks import Bullets, Details, Scatter, Table, unfolded
from llmsim._views.measures import Measure, measure_for
from llmsim._views.page import Folded, Tile, Tiles
from llmsim._views.points import best_point
from llmsim._workflows.explore.components import Drawing, spec_of
from llmsim._workflows.explore.desk import Desk, heard
from llmsim._workflows.explore.fields import Fields, items
from llmsim._workflows.explore.frontier_chart import frontier_drawing
from llmsim._workflows.explore.live import Contents, html, recipe_html
from llmsim._workflows.explore.question import (
    BANDWIDTH,
    CHANGED,
    POINT,
    PRICE,
    Question,
    read_question,
)
from llmsim._workflows.explore.recipe import Recipe

_DEPLOYMENT = "deployment"


class FrontierView:
    """Keeps the last search, to which a click and a download refer."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._searched: tuple[Question, Frontier, list[str]] | None = None

    def curves(self, fields: Fields, progress: Progress) -> Contents:
        """The chart and the verdict."""
        question, found, point = self._search(fields, progress)
        tiles = Tiles(list(_tiles(found, measure_for(found.per))))
        return {
            "chart": frontier_drawing(found, point, tips=False),
            "verdict": html(tiles, next(reports.frontier_report(found))),
            "recipe": recipe_html("Reproduce this frontier", question.recipe, _remark(question)),
        }

    def point(self, fields: Fields, progress: Progress) -> Contents:
        """The time and the memory of the point that was clicked, or else of the verdict's."""
        question, found, point = self._search(fields, progress)
        terms = estimate(point)
        blocks = list(unfolded(reports.estimate_report(terms)))
        facts, *rest = blocks
        memory = next(b for b in rest if isinstance(b, Table) and b.title.startswith("Memory"))
        rules = [b for b in rest if isinstance(b, Bullets) and b.items == terms.broken_rules]
        details = [block for block in rest if block is not memory and block not in rules]
        keywords, settings = keywords_of(point, "estimate")
        keywords |= {"set": list(map("=".join, settings))} if settings else {}
        written = question.recipe.written
        needed = {name: written[name] for name in written if name == keywords["system"]}
        recipe = Recipe("estimate", keywords, needed, width=42)
        return {
            "chart": frontier_drawing(found, point, tips=True),
            "point": html(facts, *rules),
            "files_note": "",
            "steps": Drawing(spec_of(_narrow(charts.estimate_chart(terms)))),
            "memory": html(memory),
            "terms": html(Folded("The point's whole report", details))
            + recipe_html("Reproduce the point", recipe, _remark(question)),
        }

    def advice(self, fields: Fields, progress: Progress) -> Contents:
        """The rest of the command's report, which takes further searches."""
        question, _, _ = self._search(fields, progress)
        whole = frontier(**question.recipe.keywords, progress=progress)
        _, *blocks, last = reports.frontier_report(whole)
        assert isinstance(last, Details)
        first = [block for block in blocks if not isinstance(block, Scatter)]
        folded = Folded("Curves, costs, intervals and assumptions", last.blocks)
        return {"advice": html(*unfolded(first, details=False), last.instead[0], folded)}

    def datasheet(self, fields: Fields, progress: Progress) -> Contents:
        """By the path of a setting, what it would change."""
        systems = items(fields.get(CHANGED) or fields["system"])
        rows = hardware(systems, owner=fields.get("owner")).rows
        if len(rows) > 1:
            return dict.fromkeys((BANDWIDTH, PRICE), "its own")
        price = wording.figure(rows[0].usd_per_gpu_hour)
        return {BANDWIDTH: f"{rows[0].hbm_tb_per_s:.3g}TB/s", PRICE: price or "none"}

    def deployment(self, fields: Fields, target: str) -> bytes:
        """A zip of the files that start the point, with those to which they refer."""
        with heard():  # The page shows the search's own.
            _, found, point = self._search(fields, None)
        found.deploy(_DEPLOYMENT, target, point=point)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path().rglob("*")):
                archive.write(path)
        return packed.getvalue()

    def _search(self, fields: Fields, progress: Any) -> tuple[Question, Frontier, Point]:
        question = read_question(fields, self._desk)
        question.lay_out()
        if self._searched is None or self._searched[0] != question:
            with heard() as warnings:
                found = bare_frontier(**question.recipe.keywords, progress=progress)
            self._searched = question, found, warnings
        _, found, warnings = self._searched
        for message in warnings:
            warn(message)
        return question, found, _chosen(found, fields.get(POINT))


def _chosen(found: Frontier, place: str | None) -> Point:
    if place is None:
        return found._answer() or found.points[0]
    if place not in map(str, range(len(found.points))):
        raise InputError(f"{POINT}: this frontier has no point {place!r:.20}; change any field")
    return found.points[int(place)]


def _tiles(found: Frontier, measure: Measure) -> Iterator[Tile]:
    """Each system's best point at the verdict's level, in the order of the chart's legend."""
    for system in dict.fromkeys(point.system for point in found.points):
        curve = (point for point in found.points if point.system == system)
        if point := best_point(curve, found.verdict_tok_s_per_user, measure.key):
            cost = wording.dollars(point.usd_per_m_output_tokens)
            priced = wording.flagged(f"{cost}/M", point.price_estimated) if cost else "no price"
            yield Tile(wording.figure(measure.of(point)), system, f"{measure.unit}\n{priced}")
        else:
            yield Tile("None", system, f"at {found.verdict_tok_s_per_user:g} tok/s/user")


def _narrow(chart: alt.ConcatChart) -> alt.ConcatChart:
    """Its panels one under another."""
    for panel in chart.concat:
        panel.width, panel.height = 230, alt.Step(13)
    chart.columns, chart.title = 1, alt.Undefined
    return chart


def _remark(question: Question) -> str:
    names = " and ".join(question.uploaded)
    return f"Run it in the folder that has {names}." if names else ""
