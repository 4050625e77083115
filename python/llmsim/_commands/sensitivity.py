"""The `sensitivity` command."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.errors import Infeasible
from llmsim._base.frames import to_frame
from llmsim._base.keywords import (
    Count,
    Number,
    PathLike,
    Settings,
    take_infeasible,
    take_warnings,
    with_ignored_keys,
)
from llmsim._commands.hardware import datasheets
from llmsim._commands.question import read_question
from llmsim._views.charts.saving import check_chart_file, draw_and_save, render_svg
from llmsim._views.point import Point

if TYPE_CHECKING:
    import altair
    import pandas


@dataclass(frozen=True)
class Swing:
    """The cost with one input lowered and raised. None where nothing is feasible then."""

    input: str
    lowered_usd_per_m_output_tokens: float | None
    raised_usd_per_m_output_tokens: float | None
    price_estimated: bool
    """The price is not public, or is other hardware's, so both costs are estimates."""


@dataclass(frozen=True)
class Tie:
    """The prices at which a system's tokens would cost what the first system's do."""

    system: str
    usd_per_gpu_hour: float
    server_usd: float | None
    """For one server or rack. None if not even a free one would do, or if none is bought."""
    current_usd_per_gpu_hour: float | None
    """What it costs now. None if it has no price."""
    point: Point = field(repr=False)
    """Its best within the limits."""


@dataclass(frozen=True)
class Sensitivity:
    """What the cost of a token on the first system hangs on."""

    model: str
    isl: int
    osl: int
    change: float
    """The share by which each input moves either way, as far as it may go."""
    point: Point = field(repr=False)
    """The first system's best within the limits."""
    swings: tuple[Swing, ...] = field(repr=False)
    """Widest first. An input that moves nothing is left out."""
    ties: tuple[Tie, ...]
    """One for each other system that is feasible."""
    infeasible: tuple[Infeasible, ...]
    assumptions: tuple[str, ...] = field(repr=False)
    max_ttft_ms: float | None
    """The limit on the mean TTFT that was in force; None with none."""
    min_tok_s_per_user: float | None
    owner: str
    """Whose costs apply."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each swing. A missing figure is NaN."""
        return to_frame(map(vars, self.swings), Swing)

    def plot(self, path: PathLike | None = None) -> "altair.LayerChart":
        """The Altair tornado chart, also saved if a path ends in `.svg`, `.png` or `.html`."""
        from llmsim._views.charts.tornado import tornado_chart

        return draw_and_save(lambda: tornado_chart(self), path)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.sensitivity import sensitivity_report

        return render_svg(self.plot()) + to_html(sensitivity_report(self), chart_svg="")


def sensitivity(
    model: PathLike | None = None,
    system: PathLike | Iterable[PathLike] | None = None,
    *,
    scenario: PathLike | None = None,
    isl: Count | None = None,
    osl: Count | None = None,
    change: Number | None = None,
    prefix_hit_rate: Number | None = None,
    weights: str | None = None,
    dense_weights: str | None = None,
    expert_weights: str | None = None,
    kv_cache: str | None = None,
    math: str | None = None,
    engine: PathLike | None = None,
    as_of: str | None = None,
    draft_tokens: Count | None = None,
    acceptance_rate: Number | None = None,
    accepted_tokens: Number | None = None,
    draft_model: PathLike | None = None,
    owner: PathLike | None = None,
    input_price: Number | None = None,
    output_price: Number | None = None,
    cached_price: Number | None = None,
    gpus: Count | None = None,
    max_ttft: str | float | None = None,
    min_tok_s_per_user: Number | None = None,
    concurrency: Count | None = None,
    tp: Count | None = None,
    pp: Count | None = None,
    ep: Count | None = None,
    attention_dp: Count | None = None,
    dp: Count | None = None,
    redundant_experts: Count | None = None,
    overlap: bool | str | None = None,
    prefill_chunk: Count | None = None,
    mode: str | None = None,
    prefill_tp: Count | None = None,
    prefill_pp: Count | None = None,
    prefill_ep: Count | None = None,
    prefill_attention_dp: Count | None = None,
    prefill_dp: Count | None = None,
    prefill_redundant_experts: Count | None = None,
    prefill_overlap: bool | str | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    save_scenario: PathLike | None = None,
    threads: Count | None = None,
    plot: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Sensitivity:
    """Rank what moves the cost of a token, and find the prices at which systems tie.

    Each keyword is the flag of the same name, which `llmsim sensitivity --help` describes. Those
    not listed here are as in `frontier`.

    Args:
        system: The one whose inputs move, then any others to tie with it.
        change: The share by which each input moves, as in `0.1` or `"10%"`; 20% if left out.
        plot: A file for the tornado chart, ending in `.svg`, `.png` or `.html`.

    Raises:
        InputError: An argument or a file cannot be used, or the first system has no price.
        InfeasibleError: The first system has no feasible point.
    """
    set = with_ignored_keys(set, ignore_key)
    question = read_question("sensitivity", locals(), "plot", "progress")
    if plot is not None:
        check_chart_file(plot)
    answer = _core.sensitivity(question.given, question.given_settings, progress)
    take_warnings(answer)
    answer["infeasible"] = take_infeasible(answer, answered=answer["point"] is not None)
    point = answer["point"] = Point(**answer["point"])
    answer["swings"] = tuple(
        Swing(**swing, price_estimated=point.price_estimated) for swing in answer["swings"]
    )
    question.save()
    sheets = datasheets(question.keywords, question.settings)
    prices = {row.system: row.usd_per_gpu_hour for row in sheets.values()}
    ties = []
    for tie in answer.pop("ties"):
        best = Point(**tie.pop("point"))
        ties.append(
            Tie(best.system, **tie, current_usd_per_gpu_hour=prices[best.system], point=best)
        )
    result = Sensitivity(**answer, ties=tuple(ties))
    if plot is not None:
        result.plot(plot)
    return result
