"""The `train` command."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.errors import Infeasible, InfeasibleError
from llmsim._base.frames import to_frame
from llmsim._base.keywords import (
    Count,
    Number,
    PathLike,
    Settings,
    take_warnings,
    with_ignored_keys,
)
from llmsim._commands.question import read_question
from llmsim._commands.scaling import scaling_points
from llmsim._views.charts.saving import check_chart_file, draw_and_save, render_svg
from llmsim._views.training_point import Failures, TrainingPoint, training_row, wrap_training_point

if TYPE_CHECKING:
    import altair
    import pandas


@dataclass(frozen=True)
class Training:
    """The best layouts for a training job."""

    model: str
    system: str
    framework: str
    task: str
    precision: str
    """As asked. `assumptions` says so if the GPU trains in a wider one."""
    seq_len: int
    global_batch: int
    tokens: float | None
    price_estimated: bool
    """No purchase price is public, so the dollars rest on an estimate."""
    flops_per_token: float
    """The count behind `mfu`: causal attention, and no recomputation."""
    best: TrainingPoint
    points: tuple[TrainingPoint, ...] = field(repr=False)
    """Fastest first: the best for each of up to ten sets of degrees."""
    failures: Failures
    """Of the best point."""
    scaling_points: tuple[TrainingPoint, ...] | None = field(repr=False)
    """The rows of `scaling()`. None unless `scaling=True` asked for them."""
    assumptions: tuple[str, ...] = field(repr=False)
    caveats: tuple[str, ...]
    """Why the best point's interval is wider than for a case that has been measured."""
    evaluated: int
    """Layouts weighed."""
    search_s: float = field(compare=False)
    _question: dict[str, str | list[str]] = field(repr=False, compare=False)
    """The keywords as text, with which `scaling()` and `plot()` search again."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each point, with its parts and its memory. A missing figure is NaN."""
        return self._frame(self.points)

    def scaling(self) -> "pandas.DataFrame":
        """As `to_pandas()`, for the best layout on an eighth to eight times the GPUs.

        Each count is searched with the layout free and the same global batch. One at which nothing
        works has no row.
        """
        return self._frame(self._scaled())

    def plot(self, path: PathLike | None = None) -> "altair.ConcatChart":
        """The Altair chart of `scaling()`: throughput and time against the count of GPUs.

        With a path that ends in `.svg`, `.png` or `.html`, it is also saved there.
        """
        from llmsim._views.charts.scaling import scaling_chart

        return draw_and_save(lambda: scaling_chart(self, self._scaled()), path)

    def _scaled(self) -> tuple[TrainingPoint, ...]:
        return self.scaling_points or scaling_points(self._question, self.best)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.training import training_report

        chart_svg = render_svg(self.plot()) if self.scaling_points else ""
        return to_html(training_report(self), chart_svg)

    def _frame(self, points: Iterable[TrainingPoint]) -> "pandas.DataFrame":
        return to_frame((training_row(p, self.price_estimated) for p in points), TrainingPoint)


def train(
    model: PathLike | None = None,
    system: PathLike | None = None,
    *,
    scenario: PathLike | None = None,
    gpus: Count | None = None,
    seq_len: Count | None = None,
    global_batch: Count | None = None,
    tokens: Number | None = None,
    task: str | None = None,
    lora_rank: Count | None = None,
    precision: str | None = None,
    fp8_attention: bool | str | None = None,
    framework: PathLike | None = None,
    as_of: str | None = None,
    flash_attention: bool | str | None = None,
    sequence_parallel: bool | str | None = None,
    routing: str | None = None,
    mtp: bool | str | None = None,
    tp: Count | None = None,
    cp: Count | None = None,
    pp: Count | None = None,
    dp: Count | None = None,
    ep: Count | None = None,
    virtual_stages: Count | None = None,
    micro_batch: Count | None = None,
    sharding: str | None = None,
    recompute: str | None = None,
    gpu_mtbf: str | None = None,
    checkpoint_time: str | None = None,
    restart_time: str | None = None,
    owner: PathLike | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    save_scenario: PathLike | None = None,
    threads: Count | None = None,
    scaling: bool = False,
    plot: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Training:
    """Find the fastest layout for training, with its step, its memory, and days and dollars.

    Each keyword is the flag of the same name, which `llmsim train --help` describes. Text is read
    as on the command line, so `tokens="15T"` is `tokens=15e12`. A layout keyword pins that choice,
    and whatever is left out is searched.

    Args:
        model: A catalogue name or a path, as are `system` and `framework`.
        gpus: Exactly this many.
        global_batch: Sequences in a step, each of `seq_len` tokens.
        tokens: The budget, for days, energy and dollars.
        gpu_mtbf: A time with its unit, such as `"6y"`, as are `checkpoint_time` and `restart_time`.
        owner: Whose costs apply: one of `owner_names()`, or a path.
        set: Changes to any field, as in `{"gpu.hbm_bandwidth": "9.6 TB/s"}`.
        scaling: Also search fewer and more GPUs, for `scaling_points` and the report.
        plot: A file for the chart of scaling, ending in `.svg`, `.png` or `.html`.
        progress: Told the share of the search that is done. If it raises, the search stops.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        save_scenario: A YAML file in which to save the question.

    Raises:
        InputError: An argument or a file cannot be used, or the pins do not divide the model, the
            GPUs or the batch. The message then names the nearest layout that works.
        InfeasibleError: No layout with these pins fits in memory.
    """
    set = with_ignored_keys(set, ignore_key)
    question = read_question("train", locals(), "scaling", "plot", "progress")
    if plot is not None:
        check_chart_file(plot)
    # With `scaling`, the searches for it are most of the work.
    answer = _core.train(question.given, question.given_settings, None if scaling else progress)
    take_warnings(answer)
    if "infeasible" in answer:
        raise InfeasibleError(Infeasible(**answer["infeasible"]))
    answer["points"] = tuple(map(wrap_training_point, answer["points"]))
    answer["failures"] = Failures(**answer["failures"])
    question.save()
    asked = question.keywords | {"set": ["=".join(pair) for pair in question.settings]}
    result = Training(**answer, best=answer["points"][0], scaling_points=None, _question=asked)
    if scaling:
        scaled = scaling_points(asked, result.best, progress)
        result = replace(result, scaling_points=scaled)
    if plot is not None:
        result.plot(plot)
    return result
