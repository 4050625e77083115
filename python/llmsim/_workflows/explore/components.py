"""The few parts of the page that Panel lacks. Their scripts lie among the templates."""

import base64
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import altair as alt
import panel as pn
import param

from llmsim._views.markup import render
from llmsim._views.page import ROWS
from llmsim._workflows.explore.uploads import MOST_BYTES, SUFFIXES

STYLE = render("page.css") + render("explore.css")


class Drawing(NamedTuple):
    """A chart whose rows and signals can change without its being compiled again."""

    spec: str
    rows: Sequence[Mapping[str, object]] = ()
    signals: Mapping[str, object] = {}
    reach: Mapping[str, float] = {}
    """By the signal that ends an axis, the most that it must show."""

    def text(self) -> str:
        """What the script takes."""
        return json.dumps(self._asdict() | {"table": ROWS}, allow_nan=False)


def spec_of(chart: alt.TopLevelMixin) -> str:
    """As a `Drawing` holds it."""
    return json.dumps(chart.to_dict(validate=False) | {"$schema": None})  # Panel's may be older.


class Chart(pn.custom.JSComponent):  # type: ignore[misc]
    """Draws with Vega. Panel's own pane compiles a chart anew at each change of its rows."""

    drawing = param.String()
    clicked = param.Integer(default=None, allow_None=True, doc="The `n` of a row.")

    _esm = render("explore_chart.js")
    _stylesheets = (STYLE,)


class Tab(pn.custom.JSComponent):  # type: ignore[misc]
    """Keeps the browser's address. Panel's `location` would add each step to the history."""

    query = param.String()
    done = param.String("0", doc="The steps that are up to date, or `all`. The rest are dimmed.")

    _esm = render("explore_tab.js")
    _stylesheets = (STYLE,)

    def save(self, name: str, content: bytes) -> None:
        """Hand the browser a file. Panel's button for that has no way to refuse."""
        self._send_msg({"name": name, "content": base64.b64encode(content).decode()})


class Picker(pn.custom.JSComponent):  # type: ignore[misc]
    """Sends files, unless they are too large. Panel's would send them, and lose its connection."""

    files = param.Dict(default={}, doc="By name, each one's base 64, or None if it was not sent.")

    _esm = render("explore_picker.js", most_bytes=MOST_BYTES, suffixes=SUFFIXES)
    _stylesheets = (STYLE,)
