"""Draws a report with rich. Every text goes in as text, never as markup."""

import math
import sys
from collections.abc import Iterable
from itertools import chain

import rich.table
from rich import box
from rich.console import Console, Group, RenderableType
from rich.text import Text

from llmsim._base.wording import printable
from llmsim._views.blocks import Block, Bullets, Details, Scatter, Shown, Table, Verbatim, unfolded
from llmsim._views.terminal_chart import draw_scatter

_WIDTH = 100
_NARROWEST = 80
_WIDE_TABLE = 90  # Below this, figures would break across lines; let the terminal wrap instead.
_LEAST_TEXT = 12  # Columns for text that may wrap.
_SCREEN = 57  # Lines of a first screen, less three for the news of files that were written.
_CHART_HEIGHT = 19
_LOWEST_CHART = 7  # With less room, it waits for --details.
_RULE_UNDER_HEADER = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


def render(blocks: Iterable[Block], details: bool = False, said: Iterable[str] = ()) -> str:
    """The report in at most 100 columns, with colour if standard output is a terminal.

    On a first screen, the chart gives up the height that the rest needs, with the lines that were
    `said` on standard error before it.
    """
    console = Console(highlight=False, markup=False, emoji=False)
    columns = console.width if sys.stdout.isatty() else _WIDTH
    width = max(_NARROWEST, min(columns, _WIDTH))

    def lines(block: Shown, height: int = _CHART_HEIGHT) -> list[str]:
        cramped = isinstance(block, Table) and _least_width(block) > width
        console.width = max(width, _WIDE_TABLE) if cramped else width
        with console.capture() as capture:
            console.print(_draw(block, width, height), soft_wrap=isinstance(block, Verbatim))
        return [*(line.rstrip() for line in capture.get().splitlines()), ""]

    blocks = list(blocks)
    shown = list(unfolded(blocks, details))
    drawn = [lines(block) for block in shown]
    if not details and any(isinstance(block, Details) for block in blocks):
        spent = sum(math.ceil(len(line) / max(columns, width)) for line in said)
        excess = spent + sum(map(len, drawn)) - 1 - _SCREEN
        for n, block in enumerate(shown):
            if excess > 0 and isinstance(block, Scatter):
                height = _CHART_HEIGHT - excess
                drawn[n] = lines(block, height) if height >= _LOWEST_CHART else []
    return "\n".join(chain.from_iterable(drawn)).rstrip() + "\n"


def _least_width(table: Table) -> int:
    widths = (
        _LEAST_TEXT if side == "~" else max(map(len, "\n".join(cells).split("\n")))
        for side, *cells in zip(table.align, table.headers, *table.rows, strict=True)
    )
    return sum(width + 2 for width in widths) - 2


def _draw(block: Shown, width: int, height: int) -> RenderableType:
    match block:
        case str():
            return _text(block)
        case Table():
            note = [_text(block.note)] if block.note else []
            return Group(_text(block.title, "bold"), _table(block), *note)
        case Bullets():
            grid = rich.table.Table.grid("", rich.table.Column(overflow="fold"), padding=(0, 1))
            for item in block.items:
                grid.add_row("-", _text(item))
            return Group(_text(block.title, "bold"), grid) if block.title else grid
        case Verbatim():
            lines = map(_text, block.text.splitlines())
            return Text("\n").join([_text(block.title, "bold"), *lines])
        case Scatter():
            return draw_scatter(block, width, height)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(
        box=_RULE_UNDER_HEADER,
        show_header=any(table.headers),
        header_style="",
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for header, side in zip(table.headers, table.align, strict=True):
        drawn.add_column(
            header, justify="right" if side == ">" else "left", no_wrap=side != "~", overflow="fold"
        )
    for row in table.rows:
        drawn.add_row(*(Text("\n").join(map(_text, cell.split("\n"))) for cell in row))
    return drawn
