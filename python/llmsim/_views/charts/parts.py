"""Small pieces that the charts of a study share."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt


def chart_of(rows: Sequence[Mapping[str, Any]]) -> alt.Chart:
    """A chart that carries its own rows."""
    return alt.Chart(alt.InlineData(values=list(rows)))


def tips(**titles: str) -> list[alt.Tooltip]:
    """A tooltip of these keys, under their titles."""
    return [alt.Tooltip(f"{key}:N", title=title) for key, title in titles.items()]


def titled(text: str, *lines: str) -> alt.Title:
    """A title with lines beneath it."""
    return alt.Title(text, subtitle=list(lines), anchor="start")


def chart_style() -> alt.Config:
    """What all charts have in common."""
    return alt.Config(
        axis=alt.AxisConfig(gridColor="#eeeeee"), legend=alt.LegendConfig(symbolOpacity=1)
    )
