"""A report for people to read, as blocks that a terminal and a notebook each draw their way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import TypeAlias


@dataclass(frozen=True)
class Table:
    """Cells of text under headers. In either, a line break may stand for a space."""

    title: str
    headers: Sequence[str]
    """Empty texts give a table no header."""
    align: str
    """For each column, `<` for words, `>` for figures, or `~` for text that may wrap."""
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass(frozen=True)
class Bullets:
    """A list under a title."""

    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Verbatim:
    """Text to be copied, whose lines are never wrapped."""

    title: str
    text: str


@dataclass(frozen=True)
class Scatter:
    """Named series of (x, y) pairs, on axes that start at 0."""

    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    parity: bool = False
    """Gives both axes one log scale instead, and draws the line on which they are equal."""
    doublings: bool = False
    """Gives x a log scale instead, with a tick at each of its values."""


Block: TypeAlias = str | Table | Bullets | Verbatim | Scatter
"""A part of a report. Plain text is a paragraph."""


def to_html(blocks: Iterable[Block], chart_svg: str) -> str:
    """The report for a notebook, with `chart_svg` in the place of the terminal's chart."""
    parts = []
    for block in blocks:
        match block:
            case str():
                parts.append(f"<p>{escape(block)}</p>")
            case Table():
                parts.append(_html_table(block))
            case Bullets():
                items = "".join(f"<li>{escape(item)}</li>" for item in block.items)
                parts.append(f"<details><summary>{escape(block.title)}</summary>")
                parts.append(f"<ul>{items}</ul></details>")
            case Verbatim():
                parts.append(f"<h4>{escape(block.title)}</h4><pre>{escape(block.text)}</pre>")
            case Scatter():
                parts.append(chart_svg)
    # These classes keep Jupyter from reading two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _html_table(table: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ("right" if side == ">" else "left" for side in table.align)
        html = (
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(html)}</tr>"

    body = "".join(row("td", cells) for cells in table.rows)
    return (
        f"<h4>{escape(table.title)}</h4><table><thead>{row('th', table.headers)}</thead>"
        f"<tbody>{body}</tbody></table><p>{escape(table.note)}</p>"
    )
