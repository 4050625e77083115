"""The `frontier` command."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.errors import Infeasible, InputError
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
from llmsim._commands.trace_workload import read_traced_question
from llmsim._views.measures import measurable, measure_for
from llmsim._views.point import Point, best_point, interactivity, keep_prefill_system, point_row
from llmsim._views.terms import OwnerFlip, wrap_flips

if TYPE_CHECKING:
    import altair
    import pandas

ROUND_LEVELS = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 2000, 5000)
VERDICT_LEVEL = 50  # Tokens/s per user: a usual target for chat.


@dataclass(frozen=True)
class Frontier:
    """For each system, the points that no other beats on both interactivity and throughput."""

    model: str
    isl: int
    osl: int
    min_tok_s_per_user: float | None
    """The limit that the search was given."""
    per: str
    """What throughput is divided by in the report, `best()` and `plot()`."""
    points: tuple[Point, ...] = field(repr=False)
    """By system in the order asked, then by rising interactivity."""
    infeasible: tuple[Infeasible, ...]
    """One for each system that has no point."""
    assumptions: tuple[str, ...] = field(repr=False)
    evaluated: int
    """Operating points computed."""
    search_s: float = field(compare=False)
    max_ttft_ms: float | None
    """The limit on the mean TTFT that was in force; None with none."""
    owner: str
    """Whose costs apply."""
    owner_flips: tuple[OwnerFlip, ...] = field(repr=False)
    """The other owners for whom another system is cheapest, at the verdict's interactivity."""

    def best(
        self, min_tok_s_per_user: float = 0, *, system: str | None = None, per: str | None = None
    ) -> Point | None:
        """The point with the most throughput, by `per`, among those at least this interactive.

        Looks at one system if it is named. Gives None if no point is that interactive.
        """
        if not min_tok_s_per_user >= 0:
            raise InputError(f"min_tok_s_per_user: {min_tok_s_per_user} must be 0 or more")
        searched = dict.fromkeys(each.system for each in self.points + self.infeasible)
        if system is not None and system not in searched:
            raise InputError(f"system: {system!r} is not among {', '.join(searched)}")
        points = [point for point in self.points if system in (None, point.system)]
        per = self.per if per is None else per
        return best_point(measurable(points, per), min_tok_s_per_user, measure_for(per).key)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each point and a column for each of its keys. A missing figure is NaN."""
        return to_frame(map(point_row, self.points), Point)

    def plot(self, path: PathLike | None = None, *, per: str | None = None) -> "altair.LayerChart":
        """The Altair chart of throughput, by `per`, against interactivity.

        With a path that ends in `.svg`, `.png` or `.html`, it is also saved there.
        """
        from llmsim._views.charts.saving import draw_and_save, frontier_chart

        per = self.per if per is None else per
        points = measurable(self.points, per)
        return draw_and_save(
            lambda: frontier_chart(points, self.model, self.isl, self.osl, measure_for(per)), path
        )

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.charts.saving import render_svg
        from llmsim._views.reports.frontier import frontier_report

        return to_html(frontier_report(self), chart_svg=render_svg(self.plot()))


def frontier(
    model: PathLike | None = None,
    system: PathLike | Iterable[PathLike] | None = None,
    *,
    scenario: PathLike | None = None,
    isl: Count | None = None,
    osl: Count | None = None,
    trace: "PathLike | pandas.DataFrame | None" = None,
    time_unit: str | None = None,
    hash_block_size: Count | None = None,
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
    prefill_system: PathLike | None = None,
    prefill_tp: Count | None = None,
    prefill_pp: Count | None = None,
    prefill_ep: Count | None = None,
    prefill_attention_dp: Count | None = None,
    prefill_dp: Count | None = None,
    prefill_redundant_experts: Count | None = None,
    prefill_overlap: bool | str | None = None,
    per: str = "gpu",
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    save_scenario: PathLike | None = None,
    threads: Count | None = None,
    plot: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Frontier:
    """Find the best throughput per GPU at each interactivity, with its layout and its cost.

    Each keyword is the flag of the same name, which `llmsim frontier --help` describes. Text is
    read as on the command line, so `isl="8k"` is `isl=8192`. A layout keyword pins that degree,
    and whatever is left out is searched. A system on which nothing is feasible gets a warning.

    Args:
        model: A catalogue name or a path, as are `engine` and `draft_model`.
        system: One or several, each a catalogue name or a path.
        isl: Mean input tokens; `osl` is the mean output tokens.
        gpus: The most that a deployment may use; 72 if left out.
        trace: As in `replay`. Its means stand for `isl`, `osl` and `prefix_hit_rate`, if left out.
        time_unit: With `hash_block_size`, as in `replay`.
        max_ttft: A time with its unit, such as `"5s"`; 30 s if left out. `"none"` lifts it.
        mode: `"aggregated"`, `"disaggregated"` or, if left out, `"both"`.
        owner: Whose costs apply: one of `owner_names()`, or a path.
        input_price: With `output_price` and `cached_price`, dollars for a million tokens.
        per: `"gpu"`, `"dollar"` or `"megawatt"`, by which systems are ranked and drawn. Those that
            lack the figure are left out, with a warning.
        set: Changes to any field, as in `{"gpu.hbm_bandwidth": "9.6 TB/s"}`.
        ignore_key: Keys of a config that are not understood, and that the figures may leave out.
        plot: A file for the chart, ending in `.svg`, `.png` or `.html`.
        progress: Told the share of the search that is done. If it raises, the search stops.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        save_scenario: A YAML file in which to save the question.

    Raises:
        InputError: An argument or a file cannot be used.
        InfeasibleError: No system has a feasible point.
    """
    set = with_ignored_keys(set, ignore_key)
    question, _, from_trace = read_traced_question("frontier", locals(), "per", "plot", "progress")
    measure_for(per)
    if plot is not None:
        from llmsim._views.charts.saving import check_chart_file

        check_chart_file(plot)
    answer = _core.frontier(question.given, question.given_settings, progress)
    take_warnings(answer)
    answer["infeasible"] = take_infeasible(answer, answered=bool(answer["points"]))
    pool = question.keywords.get("prefill_system")
    points = [Point(**keep_prefill_system(point, pool)) for point in answer["points"]]
    answer["points"] = measurable(points, per)
    answer["assumptions"] = (*from_trace, *answer["assumptions"])
    _, bests = verdict_points(answer["points"], answer["min_tok_s_per_user"], per)
    offers = [_offer(point) for point in bests] if len(bests) > 1 else []
    answer |= _core.frontier_terms(question.given, question.given_settings, offers)
    wrap_flips(answer)
    result = Frontier(**answer, per=per)
    question.save()
    if plot is not None:
        result.plot(plot)
    return result


def verdict_points(
    points: Sequence[Point], limit: float | None, per: str
) -> tuple[float, list[Point]]:
    """The interactivity at which systems are compared, and the best point of each, best first.

    With no limit it is the usual target, or the nearest round level below that all systems reach.
    """
    curves: dict[str, list[Point]] = {}
    for point in points:
        curves.setdefault(point.system, []).append(point)
    reach = min(VERDICT_LEVEL, *(interactivity(curve[-1]) for curve in curves.values()))
    level = limit or max((level for level in ROUND_LEVELS if level <= reach), default=0)
    measure = measure_for(per)
    bests = (best_point(curve, level, measure.key) for curve in curves.values())
    return level, sorted(filter(None, bests), key=measure.of, reverse=True)


def _offer(point: Point) -> tuple[str, int, int, float]:
    decoding = point.tp * point.attention_dp * point.pp * point.dp
    return point.system, point.gpus, point.gpus - decoding, point.output_tok_s_per_gpu
