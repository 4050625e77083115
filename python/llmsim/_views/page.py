"""A report as one HTML page, which holds its style, its charts and their runtime."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import NamedTuple, TypeAlias

import altair as alt

from llmsim._base.ledger import ChartWarning
from llmsim._core import __version__
from llmsim._views.blocks import Block, Bullets, to_html
from llmsim._views.renderer import runtime_script, script_json

# Vega compiles its expressions, and so needs eval. Nothing may be fetched.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'"
ROWS = "rows"


class Tile(NamedTuple):
    """A figure in large type."""

    figure: str
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Tiles:
    """Figures side by side."""

    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Figure:
    """A chart or, under a switch that has their labels, several."""

    views: Mapping[str, alt.TopLevelMixin]
    rows: Sequence[Mapping[str, object]] = ()
    """Data that the views share, under the name `ROWS`."""


@dataclass(frozen=True)
class Folded:
    """Detail that opens on a click."""

    title: str
    blocks: Sequence[Block]


Part: TypeAlias = Block | Tiles | Figure | Folded


def page_html(title: str, sections: Mapping[str, Sequence[Part]]) -> str:
    """The page, with a section under each heading that has any parts."""
    assets = files("llmsim._views")
    try:
        scripts = [runtime_script(), assets.joinpath("page.js").read_text("utf-8")]
    except OSError as error:
        warnings.warn(f"--output: the page has no charts; {error}", ChartWarning, stacklevel=3)
        scripts = []
        sections = {
            heading: [f"No chart: {error}" if isinstance(part, Figure) else part for part in parts]
            for heading, parts in sections.items()
        }
    filled = {heading: parts for heading, parts in sections.items() if parts}
    links = (f'<a href="#s{n}">{escape(heading)}</a>' for n, heading in enumerate(filled))
    body = (
        f'<section id="s{n}"><h2>{escape(heading)}</h2>{"".join(map(_part, parts))}</section>\n'
        for n, (heading, parts) in enumerate(filled.items())
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{assets.joinpath("page.css").read_text("utf-8")}</style></head>
<body><header><p>Simulated by llmsim {__version__}</p><h1>{escape(title)}</h1>
<nav>{"".join(links)}</nav></header>
<main>{"".join(body)}</main>
{"".join(f"<script>{script}</script>" for script in scripts)}
</body></html>
"""


def _part(part: Part) -> str:
    match part:
        case Tiles():
            tiles = (
                f"<div><b>{escape(figure)}</b>{escape(label)}<small>{escape(detail)}</small></div>"
                for figure, label, detail in part.tiles
            )
            return f'<div class="tiles">{"".join(tiles)}</div>'
        case Figure():
            return _figure(part)
        case Folded():
            inside = "".join(map(_part, part.blocks))
            return f"<details><summary>{escape(part.title)}</summary>{inside}</details>"
        case Bullets():
            items = "".join(f"<li>{escape(item)}</li>" for item in part.items)
            return f"<h4>{escape(part.title)}</h4><ul>{items}</ul>"
        case _:
            return to_html([part], chart_svg="")


def _figure(figure: Figure) -> str:
    views = [view.to_dict(validate=False) for view in figure.views.values()]
    buttons = "".join(f"<button>{escape(label)}</button>" for label in figure.views)
    switch = f'<div class="switch">{buttons}</div>' if any(figure.views) else ""
    data = script_json({"views": views, "datasets": {ROWS: figure.rows}})
    return (
        f'<figure>{switch}<div class="chart"></div><noscript>Charts need JavaScript.</noscript>'
        f'<script type="application/json">{data}</script></figure>'
    )
