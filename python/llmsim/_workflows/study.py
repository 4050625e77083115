"""The `study` command."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.keywords import PathLike, Settings, as_text, encode_settings, with_ignored_keys
from llmsim._views.charts.saving import check_chart_file, draw_and_save
from llmsim._views.side import Assumption, Side, placed, tok_s_per_gpu, wrap_side

if TYPE_CHECKING:
    import altair
    import pandas

_ROW_KEYS = (
    *("id", "title", "unit", "published", "published_is_limit", "simulated", "working", "per"),
)
_SIDE_KEYS = ("scenario", "tok_s_per_gpu", "layout")
_CLAIM_KEYS = ("claim", "projected", "cause", "table")
_MONEY_KEYS = ("usd_per_m_output_tokens", "profit_usd_per_gpu_hour", "payback_days")
STUDY_COLUMNS = (
    *_ROW_KEYS,
    *(f"{side}_{key}" for side in ("of", "over") for key in _SIDE_KEYS),
    *_CLAIM_KEYS,
    *(f"of_{key}" for key in _MONEY_KEYS),
)


@dataclass(frozen=True)
class DistanceCause:
    """A part of software, and how much higher a figure is when projected than when measured."""

    cause: str
    factor: float
    """For the row's ratio: `of_factor` over `over_factor`."""
    of_factor: float
    over_factor: float


@dataclass(frozen=True)
class StudyRow:
    """A published figure beside the simulated one."""

    id: str
    title: str
    unit: str
    """`x` for a ratio."""
    published: float | None
    published_is_limit: bool
    """The claim is "under" that figure."""
    simulated: float | None
    """None when there is no answer, which `working` explains."""
    working: str
    """The figures from which `simulated` follows."""
    per: str | None
    """With `of` and `over`, None unless the row is one scenario over another."""
    of: Side | None = field(repr=False)
    over: Side | None = field(repr=False)
    claim: str = field(repr=False)
    """In a study with a projection, a claim has two rows: this id, and this id with `-measured`."""
    projected: bool = field(repr=False)
    cause: str = field(repr=False)
    """A sentence on why the figure is what it is, or why it misses. May be empty."""
    table: str = field(repr=False)
    """The title of the table that the row belongs to, or empty."""
    distance: tuple[DistanceCause, ...] = field(repr=False)
    """On the projected row of a rung. The factors multiply to its figure over the measured one."""


@dataclass(frozen=True)
class Study:
    """A set of published claims, simulated."""

    name: str
    title: str
    rows: tuple[StudyRow, ...] = field(repr=False)
    assumptions: tuple[Assumption, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    settings: tuple[str, ...] = field(repr=False)
    """Those of `set`, as PATH=VALUE, with which `plot()` searches again."""
    ladder: tuple[str, ...] = field(repr=False)
    """The claims that are shown first, as rungs."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each claim, with both sides' throughput and layout. A missing figure is NaN."""
        import pandas

        figures: tuple[str, ...] = (
            "published",
            "simulated",
            "of_tok_s_per_gpu",
            "over_tok_s_per_gpu",
        )
        figures += tuple(f"of_{key}" for key in _MONEY_KEYS)
        frame = pandas.DataFrame(study_rows(self), columns=list(STUDY_COLUMNS))
        return frame.astype(dict.fromkeys(figures, float))

    def plot(
        self,
        path: PathLike | None = None,
        *,
        kind: str | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> "altair.TopLevelMixin":
        """An Altair chart, also saved if a path ends in `.svg`, `.png` or `.html`.

        Args:
            kind: `"rows"` draws published against simulated. A study with a ladder has
                `"ladder"`, `"distance"` and `"constants"`, and one with tables has `"tables"`. The
                others search again, around the first row that compares serving scenarios:
                `"frontiers"`, `"tp"`, `"assumptions"` and `"map"`. If left out, all that apply are
                one figure.
            progress: Told the share of the charts that is done.
        """
        from llmsim._workflows.study_figure import study_figure

        return draw_and_save(lambda: study_figure(self, kind, progress), path)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.study import study_report

        return to_html(study_report(self), chart_svg="")


def claims(study: Study) -> dict[str, list[StudyRow]]:
    """By claim, its row as projected, if it has one, and then its other row."""
    grouped: dict[str, list[StudyRow]] = {}
    for row in study.rows:
        grouped.setdefault(row.claim, []).append(row)
    return grouped


def study_rows(study: Study) -> Iterator[dict[str, Any]]:
    """The rows of the CSV."""
    for row in study.rows:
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
        yield dict(zip(STUDY_COLUMNS, cells, strict=True))


def study(
    name: PathLike,
    *,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    plot: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Study:
    """Simulate a set of published claims, and show each beside its published figure.

    Args:
        name: One of `study_names()`, or the path of a study file.
        set: Changes to every side: to a field, as in `{"gpu.hbm_bandwidth": "9.6 TB/s"}`, or to a
            keyword of its scenario, as in `{"scenario.recompute": "full"}`.
        plot: A file for the figure of `Study.plot()`, ending in `.svg`, `.png` or `.html`.
        progress: Told the share of the work that is done. If it raises, the work stops.

    Raises:
        InputError: An argument or a file cannot be used.
    """
    set = with_ignored_keys(set, ignore_key)
    settings = encode_settings(set)
    if plot is not None:
        check_chart_file(plot)
    rows_end = 1 if plot is None else 0.2  # The charts' searches are most of the work.
    answer = _core.study(as_text(name), settings, _stretch(progress, 0, rows_end))
    answer["rows"] = tuple(map(_wrap_row, answer["rows"]))
    answer["assumptions"] = tuple(Assumption(**each) for each in answer["assumptions"])
    result = Study(**answer, settings=tuple(map("=".join, settings)))
    if plot is not None:
        result.plot(plot, progress=_stretch(progress, rows_end, 1))
    return result


def _wrap_row(row: dict[str, Any]) -> StudyRow:
    row |= {key: row[key] and wrap_side(row[key]) for key in ("of", "over")}
    row["distance"] = tuple(DistanceCause(**each) for each in row["distance"])
    return StudyRow(**row)


def _stretch(
    progress: Callable[[float], object] | None, start: float, end: float
) -> Callable[[float], object] | None:
    return None if progress is None else lambda done: progress(start + done * (end - start))
