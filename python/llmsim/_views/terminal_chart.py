"""Draws a scatter chart in characters."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from rich.console import Group
from rich.text import Text

from llmsim._base.wording import printable
from llmsim._views.blocks import Scatter

# Markers differ as well as colours, so that a chart can be read in a log file.
_MARKERS = "ox+#*@%&"
_COLOURS = ("blue", "red", "green", "magenta", "cyan")


class _Series(NamedTuple):
    name: str
    xs: list[float]
    ys: list[float]
    marker: str
    colour: str


def draw_scatter(scatter: Scatter, width: int, height: int) -> Group:
    places = {name: _places(pairs, scatter) for name, pairs in scatter.series.items()}
    series = [
        _Series(name, [x for x, _ in pairs], [y for _, y in pairs], marker, colour)
        for (name, pairs), marker, colour in zip(places.items(), cycle(_MARKERS), cycle(_COLOURS))
    ]
    xs = [x for each in series for x in each.xs]
    ys = [y for each in series for y in each.ys]
    if scatter.parity:
        x_ticks = y_ticks = _log_ticks(min(xs + ys), max(xs + ys))
        low, high = min(x_ticks), max(x_ticks)
        diagonal = [low + (high - low) * n / width for n in range(width + 1)]
        series.insert(0, _Series("equal", diagonal, diagonal, ".", "default"))
    elif scatter.doublings:
        x_ticks, y_ticks = _doubling_ticks(xs), _ticks(max(ys), most=5)
    else:
        x_ticks, y_ticks = _ticks(max(xs), most=10), _ticks(max(ys), most=min(5, height // 3))
    canvas = _canvas(series, x_ticks, y_ticks, width, height)

    heading = [Text(printable(f"{scatter.y_label} against {scatter.x_label}"), "bold")]
    for each in series:
        key = Text(printable(f"   {each.marker} {each.name}"), each.colour)
        if heading[-1].cell_len + key.cell_len > width:
            heading.append(Text())  # A marker stays beside its name.
        heading[-1].append_text(key)
    return Group(*heading, canvas)


def _places(
    pairs: Sequence[tuple[float, float]], scatter: Scatter
) -> Sequence[tuple[float, float]]:
    """Where pairs lie on the axes. On log axes, those within 2% of each other are drawn once."""
    if scatter.doublings:
        return [(math.log2(x), y) for x, y in pairs]
    if not scatter.parity:
        return pairs
    return sorted({(round(math.log10(x), 2), round(math.log10(y), 2)) for x, y in pairs})


def _log_ticks(lowest: float, highest: float) -> dict[float, str]:
    """Powers of ten around a range of exponents, by exponent, with their labels."""
    exponents = range(math.floor(lowest), math.floor(highest) + 2)
    return {n: f"{10.0**n:,.7g}" for n in exponents}


def _doubling_ticks(exponents: Sequence[float]) -> dict[float, str]:
    """A label for each exponent of two, and a margin on both sides."""
    margins = {min(exponents) - 0.25: "", max(exponents) + 0.25: ""}
    return {n: f"{2**n:,.0f}" for n in exponents} | margins


def _ticks(highest: float, most: int) -> dict[float, str]:
    """Round values from 0 to just past `highest`, at most `most` steps, with their labels."""
    power = 10.0 ** math.floor(math.log10(highest / most))
    step = next(power * n for n in (1, 2, 2.5, 5, 10, 20) if power * n * most >= highest)
    return {n * step: f"{n * step:,.10g}" for n in range(math.ceil(highest / step) + 1)}


def _canvas(
    series: Sequence[_Series], x: dict[float, str], y: dict[float, str], width: int, height: int
) -> Text:
    """A frame with its ticks, and a marker in the nearest cell to each point."""
    margin = max(map(len, y.values()))
    columns, rows = width - margin - 2, height - 3

    def cell(value: float, ticks: dict[float, str], cells: int) -> int:
        return round((value - min(ticks)) / (max(ticks) - min(ticks)) * (cells - 1))

    marks: list[dict[int, _Series]] = [{} for _ in range(rows)]
    for each in series:
        for across, up in zip(each.xs, each.ys, strict=True):
            marks[cell(up, y, rows)][cell(across, x, columns)] = each
    labels = {cell(place, y, rows): label for place, label in y.items()}
    canvas = Text(f"{'':{margin}}┌{'─' * columns}┐\n", no_wrap=True)
    for row in reversed(range(rows)):
        canvas.append(f"{labels.get(row, ''):>{margin}}{'┤' if row in labels else '│'}")
        filled = 0
        for column, each in sorted(marks[row].items()):
            canvas.append(" " * (column - filled)).append(each.marker, each.colour)
            filled = column + 1
        canvas.append(" " * (columns - filled) + "│\n")

    rule, under = ["─"] * columns, ""
    for place, label in sorted(x.items()):
        column = cell(place, x, columns)
        start = max(0, min(margin + 1 + column - len(label) // 2, width - len(label)))
        if label and (not under or start > len(under)):
            rule[column] = "┬"
            under = under.ljust(start) + label
    return canvas.append(f"{'':{margin}}└{''.join(rule)}┘\n{under}")
