"""The `study` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llmsim._base.keywords import (
    Arguments,
    PathLike,
    Progress,
)
from llmsim._commands.asking import ask, command, part_of
from llmsim._commands.question import encode_keywords
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._schema import studies as records
from llmsim._views import charts, reports
from llmsim._views.side import placed, tok_s_per_gpu

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block

_ROW_KEYS = (
    *("id", "title", "unit", "published", "published_is_limit", "simulated", "working", "per"),
)
_SIDE_KEYS = ("scenario", "tok_s_per_gpu", "layout")
_CLAIM_KEYS = ("claim", "projected", "cause", "table")
_MONEY_KEYS = ("usd_per_m_output_tokens", "profit_usd_per_gpu_hour", "payback_days")
_COLUMNS = (
    *_ROW_KEYS,
    *(f"{side}_{key}" for side in ("of", "over") for key in _SIDE_KEYS),
    *_CLAIM_KEYS,
    *(f"of_{key}" for key in _MONEY_KEYS),
)


class Study(records.Study, Result):
    def plot(
        self,
        path: PathLike | None = None,
        *,
        kind: str | None = None,
        progress: Progress | None = None,
    ) -> altair.TopLevelMixin:
        """An Altair chart, also saved if a path ends in `.svg`, `.png` or `.html`.

        Args:
            kind: `"rows"` draws published against simulated. A study with a ladder has
                `"ladder"`, `"distance"` and `"constants"`, and one with tables has `"tables"`. The
                others search again, around the first row that compares serving scenarios:
                `"frontiers"`, `"tp"`, `"assumptions"` and `"map"`. If left out, all that apply are
                one figure.
            progress: Told the share of the charts that is done.
        """
        from llmsim._workflows.study.figure import study_figure

        return charts.draw_and_save(lambda: study_figure(self, kind, progress), path)

    def _report(self) -> Iterable[Block]:
        return reports.study_report(self)

    def _rows(self) -> Rows:
        for row in self.rows:
            cells = [getattr(row, key) for key in _ROW_KEYS]
            for side in (row.of, row.over):
                point = side.point if side else None
                cells += [
                    side and side.scenario,
                    point and tok_s_per_gpu(point),
                    point and placed(point),
                ]
            cells += [getattr(row, key) for key in _CLAIM_KEYS]
            cells += [getattr(row.of and row.of.point, key, None) for key in _MONEY_KEYS]
            yield dict(zip(_COLUMNS, cells, strict=True))

    def _columns(self) -> list[str]:
        return list(_COLUMNS)

    def _figures(self) -> Iterable[str]:
        sides = ("of_tok_s_per_gpu", "over_tok_s_per_gpu")
        return ["published", "simulated", *sides, *(f"of_{key}" for key in _MONEY_KEYS)]


@command(signatures.study)
def study(arguments: Arguments) -> Study:
    plot, progress = arguments.own.pop("plot"), arguments.own["progress"]
    rows_end = 1 if plot is None else 0.2  # The charts' searches are most of the work.
    keywords = encode_keywords(arguments.core)
    result: Study = ask(
        "study", keywords, arguments.settings(), part_of(progress, 0, rows_end)
    ).result
    if plot is not None:
        result.plot(plot, progress=part_of(progress, rows_end, 1))
    return result
