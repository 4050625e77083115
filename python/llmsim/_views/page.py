"""A report as one HTML page, which holds its style, its charts and their runtime."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import altair as alt

from llmsim._base.errors import warn
from llmsim._base.ledger import ChartWarning
from llmsim._core import __version__
from llmsim._views.blocks import Block
from llmsim._views.markup import render
from llmsim._views.renderer import runtime_script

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

    def data(self) -> dict[str, object]:
        """What the page's script draws."""
        views = [view.to_dict(validate=False) for view in self.views.values()]
        return {"views": views, "datasets": {ROWS: self.rows}}


@dataclass(frozen=True)
class Folded:
    """Detail that opens on a click."""

    title: str
    blocks: Sequence[Block]


Part: TypeAlias = Block | Tiles | Figure | Folded


def page_html(title: str, sections: Mapping[str, Sequence[Part]]) -> str:
    """The page, with a section under each heading that has any parts."""
    try:
        runtime = runtime_script()
    except OSError as error:
        warn(f"--output: the page has no charts; {error}", ChartWarning)
        runtime = ""
        sections = {
            heading: [f"No chart: {error}" if isinstance(part, Figure) else part for part in parts]
            for heading, parts in sections.items()
        }
    filled = {heading: parts for heading, parts in sections.items() if parts}
    return render("page.html", title=title, version=__version__, sections=filled, runtime=runtime)
