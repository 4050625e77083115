"""The keynote's ladder, under the assumptions that its form gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import altair as alt

from llmsim._base.keywords import Progress
from llmsim._schema.question import Assumption
from llmsim._views.blocks import Bullets
from llmsim._views.page import Folded
from llmsim._views.reports.study import ladder_table, sides_table
from llmsim._views.side import assumptions_table
from llmsim._workflows.explore import controls
from llmsim._workflows.explore.components import Drawing, spec_of
from llmsim._workflows.explore.desk import Desk
from llmsim._workflows.explore.fields import Fields, check_value
from llmsim._workflows.explore.ladder import STUDY, ladder
from llmsim._workflows.explore.live import Contents, LivePage, Step, html, recipe_html
from llmsim._workflows.explore.recipe import Recipe

_PROJECTION = "engine."
_REMARK = "These also give the study's other claims and the causes of each gap, and take longer."


class LadderPage(LivePage):
    """NVIDIA's claim, and each change that takes it apart."""

    path = "/keynote"
    texts = ("verdict", "advice", "recipe")
    charts = ("chart",)

    def __init__(self, desk: Desk, assumptions: Sequence[Assumption]) -> None:
        super().__init__(desk, {}, [each.path for each in assumptions])
        constants = [each for each in assumptions if each.path.startswith(_PROJECTION)]
        form = controls.column(
            controls.heading("Limits and assumptions"),
            *(self._widget(each) for each in assumptions if each not in constants),
            controls.heading("The projection's constants"),
            *map(self._widget, constants),
        )
        self.template = self.assemble(form=form)

    def steps(self) -> Sequence[Step]:
        return (lambda fields, progress: ladder_contents(fields, self.desk, progress),)

    def _widget(self, assumed: Assumption) -> Any:
        name = assumed.title[0].upper() + assumed.title[1:].replace("_", " ")
        if controls.magnitude(assumed.value) is None:
            others = {value: value for value in assumed.sweep if value != assumed.value}
            return self.form.select(assumed.path, name, {assumed.value: ""} | others)
        stops = sorted({assumed.value, *assumed.sweep}, key=lambda v: controls.magnitude(v) or 0)
        return self.form.slider(assumed.path, name, stops, assumed.value, assumed.source)


def ladder_contents(fields: Fields, desk: Desk, progress: Progress) -> Contents:
    """Work for the desk."""
    settings = [check_value(path, value) for path, value in fields.items()]
    rungs = ladder(settings, progress)
    chart = rungs.plot(kind="ladder")
    chart.title, chart.width, chart.height = alt.Undefined, "container", 320
    keywords = {"name": desk.built_in(STUDY)} | ({"set": settings} if settings else {})
    details = [*filter(None, [sides_table(rungs)]), assumptions_table(rungs.assumptions)]
    notes = Bullets("Before any change", rungs.notes)
    return {
        "chart": Drawing(spec_of(chart)),
        "verdict": html(replace(ladder_table(rungs), title="")),
        "advice": html(notes, Folded("Sides and assumptions", details)),
        "recipe": recipe_html("Reproduce this ladder", Recipe("study", keywords, {}), _REMARK),
    }
