"""Writes docs/scoreboard.md from the measured tables. Run it with `./dev scoreboard [FOLDER]`."""

import functools
import statistics
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from measured_tables import ROOT, SECTIONS, USUAL_FOLDER, rows_of, table

import llmsim

PAGE = ROOT / "docs/scoreboard.md"
FOLDS = ("layout", "model", "system", "source")
THROUGHPUT = "output_tok_s_per_gpu"
MEANS = {"TPOT": "tpot_ms", "Throughput": THROUGHPUT, "TTFT": "ttft_ms"}
FEWEST_LISTED = 8


class Score(NamedTuple):
    """One figure of one row."""

    cells: dict[str, str]
    """The row as its table has it, with that table's name as `file`."""
    mode: str
    metric: str
    ratio: float
    inside: bool


class Figure(NamedTuple):
    name: str
    metric: str
    holds: Callable[[Score], bool]
    limit: float | None = None
    """What the tests allow its median with layouts left out, in percent."""
    folds: Sequence[str] = ("layout",)


def _main(score: Score, mode: str = "") -> bool:
    return score.cells["file"] == "serving" and mode in ("", score.mode)


def _is(**cells: str) -> Callable[[Score], bool]:
    return lambda score: all(
        (score.cells | {"mode": score.mode}).get(key) == value for key, value in cells.items()
    )


_OWN = ("layout", "source")
_APART = functools.partial(_main, mode="disaggregated")
FIGURES = {
    "Serving": [
        Figure("TPOT", "tpot_ms", _main, 9, FOLDS),
        Figure("Throughput", THROUGHPUT, _main, 9, FOLDS),
        Figure("TTFT", "ttft_ms", _main, 26, FOLDS),
        Figure("Disaggregated TPOT", "tpot_ms", _APART, 11),
        Figure("Disaggregated throughput", THROUGHPUT, _APART),
        Figure("Disaggregated TTFT", "ttft_ms", _APART),
        *(
            Figure(
                f"{name} of an operator's runs", metric, _is(file="serving-operators"), None, _OWN
            )
            for name, metric in MEANS.items()
        ),
        Figure("TPOT under an open load", "tpot_ms", _is(load="open"), 20, _OWN),
        Figure("p99 TPOT", "tpot_p99_ms", _is(), 15, _OWN),
        Figure("p99 TTFT", "ttft_p99_ms", _is(), 45, _OWN),
        Figure("GPU watts", "gpu_watts", _is(), 11, _OWN),
        Figure("Throughput of a lone pool", THROUGHPUT, _is(file="wide-ep"), 25, _OWN),
        Figure("Throughput on L40S", THROUGHPUT, _is(system="l40s"), None, ("system",)),
    ],
    "Kernels": [
        Figure("GEMM", "us", _is(file="gemm"), 7),
        Figure("Decode attention", "us", _is(mode="decode attention"), 7),
        Figure("Prefill attention", "us", _is(mode="prefill attention"), 7),
        Figure("MoE", "us", _is(file="moe"), 12),
        Figure("Collective in one domain", "us", _is(mode="collective in one domain"), 9),
        Figure("Collective across domains", "us", _is(mode="collective across domains"), 25),
        Figure("Expert exchange in one domain", "us", _is(mode="exchange in one domain"), 10),
        Figure("Expert exchange across domains", "us", _is(mode="exchange across domains"), 25),
    ],
    "Training": [
        Figure("Dense step", "step_s", _is(mode="dense training"), 8, FOLDS[:3]),
        Figure("MoE step", "step_s", _is(mode="MoE training"), 15, FOLDS[:3]),
        Figure("Memory", "peak_memory_gib", _is(), 15, FOLDS[:3]),
    ],
}


class Board:
    """The validations of the tables in a folder, each run when it is first needed."""

    def __init__(self, folder: Path = USUAL_FOLDER) -> None:
        self._folder = folder
        self._done: dict[tuple[str, str | None], llmsim.Validation] = {}

    def validation(self, section: str, fold: str | None) -> llmsim.Validation:
        if (section, fold) not in self._done:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*is not modelled")
                tables = [table(name, self._folder) for name in SECTIONS[section]]
                self._done[section, fold] = llmsim.validate(tables, leave_out=fold)
        return self._done[section, fold]

    def scores(self, section: str, fold: str | None, *, frontiers: bool = False) -> list[Score]:
        cells = {
            row["case_id"]: row | {"file": name}
            for name in SECTIONS[section]
            for row in rows_of(name, self._folder)
        }
        result = self.validation(section, fold)
        return [
            Score(
                cells[row.case_id],
                row.mode or "",
                each.metric,
                each.predicted / each.measured,
                each.low <= each.measured <= each.high,
            )
            for row in (result.frontier_points if frontiers else result.predictions)
            for each in row.forecasts
            if each.measured
        ]

    def errors(self, section: str, fold: str | None) -> dict[str, list[float]]:
        """Each figure's rows, and in percent its median, mean, p90, bias and share inside."""
        scores = self.scores(section, fold)
        found = {}
        for figure in FIGURES[section]:
            own = [each for each in scores if each.metric == figure.metric and figure.holds(each)]
            signed = [100 * (each.ratio - 1) for each in own]
            sizes = [abs(error) for error in signed]
            found[figure.name] = [
                len(own),
                statistics.median(sizes),
                statistics.fmean(sizes),
                _deciles(sizes)[-1],
                statistics.median(signed),
                100 * statistics.fmean(each.inside for each in own),
            ]
        return found


def _deciles(values: Sequence[float]) -> list[float]:
    return statistics.quantiles(values, n=10, method="inclusive")


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> str:
    rule = "|" + "---|" * texts + "--:|" * (len(headers) - texts)
    header, *lines = (f"| {' | '.join(cells)} |" for cells in (headers, *rows))
    return "\n".join([header, rule, *lines])


def _median(scores: Iterable[Score], metric: str) -> str:
    sizes = [abs(each.ratio - 1) for each in scores if each.metric == metric]
    return f"{statistics.median(sizes):.1%}" if sizes else ""


def _errors_table(board: Board, section: str) -> str:
    rows = []
    for fold in FOLDS:
        figures = [figure for figure in FIGURES[section] if fold in figure.folds]
        errors = board.errors(section, fold) if figures else {}
        for figure in figures:
            count, *sizes, bias, inside = errors[figure.name]
            limit = f"{figure.limit}%" if figure.limit and fold == "layout" else ""
            shares = [*(f"{size:.1f}%" for size in sizes), f"{bias:+.1f}%", f"{inside:.0f}%"]
            rows.append([fold, figure.name, f"{count:,}", *shares, limit])
    headers = ("Left out", "Figure", "Rows", "Median", "Mean", "p90", "Bias", "Inside", "Limit")
    return _table(headers, rows, texts=2)


def _breakdown(board: Board, column: str, fold: str | None) -> str:
    def groups(left_out: str) -> dict[str, list[Score]]:
        found: dict[str, list[Score]] = {}
        for score in board.scores("Serving", left_out):
            # The others repeat the means of runs that the main table has.
            if score.metric in MEANS.values() and not score.cells["case_id"].endswith("-tail"):
                found.setdefault(score.cells[column], []).append(score)
        return found

    sides = [groups(left_out) for left_out in ("layout", fold) if left_out]
    rows = []
    for name, scores in sorted(sides[0].items()):
        count = len({score.cells["case_id"] for score in scores})
        medians = [_median(side[name], metric) for side in sides for metric in MEANS.values()]
        if count >= FEWEST_LISTED:
            rows.append([name, f"{count:,}", *medians])
    apart = [f"{name}, {fold} left out" for name in MEANS] if fold else []
    return _table([column.capitalize(), "Rows", *MEANS, *apart], rows)


def _frontiers(board: Board) -> str:
    scores = board.scores("Serving", "layout", frontiers=True)
    rows = []
    for mode in ("", "aggregated", "disaggregated"):
        own = [score for score in scores if _main(score, mode)]
        deciles = _deciles([score.ratio for score in own])
        ratios = (f"{deciles[index]:.2f}" for index in (0, 4, -1))
        rows.append([mode or "all", str(len(own)), _median(own, THROUGHPUT), *ratios])
    return _table(("Mode", "Points", "Median error", "p10 ratio", "p50 ratio", "p90 ratio"), rows)


def _wide_rows(board: Board) -> Iterator[list[str]]:
    shipped = {(s.cells["case_id"], s.metric): s.ratio for s in board.scores("Serving", None)}
    for score in filter(_is(file="wide-ep"), board.scores("Serving", "layout")):
        case = score.cells["case_id"]
        name = next(name for name, metric in MEANS.items() if metric == score.metric)
        errors = (f"{ratio - 1:+.0%}" for ratio in (score.ratio, shipped[case, score.metric]))
        yield [case, name, score.cells["note"], *errors]


def page(board: Board) -> str:
    parts = [
        "<!-- Generated by `./dev scoreboard`. Do not edit. -->\n# Scoreboard",
        "`./dev scoreboard` writes this page. [Accuracy](accuracy.md) says how its errors are "
        "measured, and what to make of them.",
        "## Serving",
        "TPOT, throughput and TTFT with no other word are those of `serving.csv`.",
        _errors_table(board, "Serving"),
        "## Frontiers",
        "A search's throughput over that of each measured Pareto point of `serving.csv`, at equal "
        "interactivity, with the point's layout left out.",
        _frontiers(board),
    ]
    for title, column, fold in (
        ("GPU", "system", "system"),
        ("model", "model", "model"),
        ("engine", "engine", None),
        ("source", "source", "source"),
    ):
        note = f"Median errors over all serving tables, for groups of {FEWEST_LISTED} or more rows."
        parts += [f"## By {title}", note, _breakdown(board, column, fold)]
    parts += [
        "## Wide expert parallelism and long prompts",
        "Each published figure of [wide-ep.csv](../measurements/wide-ep.csv). The last column is "
        "of the shipped fit, which saw the row.",
        _table(("Case", "Figure", "Doubt", "Left out", "Shipped"), _wide_rows(board), texts=3),
    ]
    for section in ("Kernels", "Training"):
        parts += [f"## {section}", _errors_table(board, section)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(Board(*map(Path, sys.argv[1:2]))))
