"""A sweep's rows, and the first of them and its errors for people to read."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llmsim._base.records import Record
from llmsim._base.wording import counted, dollars, duration, figure
from llmsim._views.blocks import Block, Bullets, Table
from llmsim._views.terms import limits_text

if TYPE_CHECKING:
    import altair

_MOST_ROWS = 40
_MOST_ERRORS = 5

_Columns = dict[str, tuple[str, Callable[[Any], str]]]
_SERVING: _Columns = {
    "gpus": ("GPUs", "{:,}".format),
    "tok_s_per_user": ("tok/s\n/user", figure),
    "output_tok_s_per_gpu": ("tok/s\n/GPU", figure),
    "ttft_ms": ("TTFT", duration),
    "usd_per_m_output_tokens": ("cost/M\noutput", dollars),
}


@dataclass(frozen=True)
class Sweep(Record):
    """The answers to a grid of questions."""

    command: str
    cells: int
    failed: int
    """Cells whose row has an `error` and no figures."""
    resumed: int = field(compare=False)
    """Cells that were taken from the journal of an interrupted run."""
    varied: tuple[str, ...]
    """The columns of the keywords and fields that have several values."""
    rows: tuple[dict[str, Any], ...] = field(repr=False, hash=False)
    """In the grid's order: what the cell was given, the keys of a point, and `error`."""


def sweep_report(result: Sweep) -> Iterator[Block]:
    """What was varied beside the main figures, then the commonest errors."""
    figures = _training_columns(result) if result.command == "train" else _SERVING
    shown = result.rows[:_MOST_ROWS]
    title = f"Sweep of {result.command}: {counted(result.cells, 'cell')}"
    title += f", {result.failed:,} failed" if result.failed else ""
    title += f", {result.resumed:,} taken from the journal" if result.resumed else ""
    note = "--output, --format csv and to_pandas() give every row and column."
    if len(shown) < len(result.rows):
        note = f"The first {len(shown)} of {len(result.rows):,} rows. {note}"
    if result.command == "frontier" and result.failed < result.cells:
        limits = dict.fromkeys(limits_text(r["max_ttft_ms"]) for r in result.rows if not r["error"])
        note += f" Searched with {', and with '.join(limits)}."
    cells = [_cells(row, result.varied, figures) for row in shown]
    if any(row[-1].endswith("*") for row in cells):
        note += " * rests on an estimated price."
    if any(row["projected"] for row in shown):
        note += " Rows under roofline are projections, with no measured software behind them."
    yield Table(
        title,
        [*(key.removeprefix("given_") for key in result.varied), *(h for h, _ in figures.values())],
        "~" * len(result.varied) + ">" * len(figures),
        cells,
        note,
    )
    errors = Counter(row["error"] for row in result.rows if row["error"])
    if errors:
        commonest = errors.most_common(_MOST_ERRORS)
        title = "Errors" if len(errors) == len(commonest) else "The commonest errors"
        yield Bullets(title, [f"{counted(cells, 'cell')}: {error}" for error, cells in commonest])


def sweep_chart(result: Sweep) -> "altair.ConcatChart":
    """The main figures of each row, labelled by what was varied."""
    from llmsim._views.charts.bars import bar_chart

    axes = {
        "output_tok_s_per_gpu": "Output tokens/s per GPU",
        "tok_s_per_user": "Tokens/s per user",
    }
    if result.command == "train":
        rate = f"{_trained(result, 'tokens').capitalize()}/s per GPU"
        axes = {"tok_s_per_gpu": rate, "step_s": "Step (s)"}
    bars = [
        (axis, f"{number}. " + ", ".join(str(row[key]) for key in result.varied), row[figure])
        for figure, axis in axes.items()
        for number, row in enumerate(result.rows, 1)
    ]
    varied = ", ".join(key.removeprefix("given_") for key in result.varied)
    return bar_chart(f"Sweep of {result.command}", bars, f"By row: {varied}" if varied else "")


def _trained(result: Sweep, tokens: str) -> str:
    """What the rows' throughputs count."""
    units = {"samples" if r["samples_per_s"] else tokens for r in result.rows if not r["error"]}
    return " or ".join(sorted(units)) or tokens


def _training_columns(result: Sweep) -> _Columns:
    columns: _Columns = {
        "step_s": ("Step, s", figure),
        "tok_s_per_gpu": (f"{_trained(result, 'tok')}/s\n/GPU", figure),
        "mfu": ("MFU", "{:.1%}".format),
    }
    if any(row["days"] is not None for row in result.rows):
        columns |= {"days": ("Days", figure), "usd": ("Cost", dollars)}
    return columns


def _cells(row: dict[str, Any], varied: tuple[str, ...], figures: _Columns) -> list[str]:
    given = ["" if row[key] is None else str(row[key]) for key in varied]
    if row["error"]:
        return [*given, "failed", *[""] * (len(figures) - 1)]
    cells = {key: spell(row[key]) for key, (_, spell) in figures.items()}
    marked = [key for key in cells if key.startswith("usd") and row["price_estimated"]]
    return [*given, *(f"{c}*" if c and key in marked else c for key, c in cells.items())]
