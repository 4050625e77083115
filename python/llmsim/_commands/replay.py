"""The `replay` command."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import Infeasible, InfeasibleError, InputError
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

if TYPE_CHECKING:
    import altair
    import pandas

_LOADS = ("concurrency", "requests_per_s")


@dataclass(frozen=True)
class Percentiles:
    """The spread of a time over requests, by nearest rank."""

    mean: float
    p50: float
    p95: float
    p99: float


@dataclass(frozen=True)
class Moment:
    """One slice of a replay's time."""

    start_s: float
    arrivals_per_s: float
    output_tok_s: float
    in_flight: float
    """Mean requests that have arrived and not ended."""
    waiting: float
    """Those among them that have no first token yet."""
    p95_ttft_ms: float | None
    """Of the requests that arrived in the slice. None if none did."""


@dataclass(frozen=True)
class Replay:
    """What became of every request.

    In a closed loop, the times and rates leave out its start and its end.
    """

    model: str
    system: str
    gpus: int
    concurrency: int | None
    """The users of a closed loop."""
    offered_requests_per_s: float | None
    """The mean rate of arrivals. None in a closed loop, and when all arrive at once."""
    requests: int
    rejected: int
    """Those among them that are too long for a worker's KV cache. Their tokens do not count."""
    input_tokens: int
    cached_tokens: int
    """Input tokens that skipped prefill."""
    output_tokens: int
    preemptions: int
    duration_s: float
    """From the first arrival to the last token."""
    ttft_ms: Percentiles
    tpot_ms: Percentiles | None
    """Of each request's mean. None when no request has a second output token."""
    latency_ms: Percentiles
    requests_per_s: float
    """Served."""
    output_tok_s_per_gpu: float
    max_ttft_ms: float | None
    """With `max_tpot_ms`, what a request must meet to count as goodput."""
    max_tpot_ms: float | None
    goodput_requests_per_s: float
    goodput_share: float
    """Rejected requests miss the limits."""
    overloaded: bool
    """The queue grew for as long as requests arrived."""
    timeline: tuple[Moment, ...] = field(repr=False)
    assumptions: tuple[str, ...] = field(repr=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """The timeline, with a row for each slice. A missing figure is NaN."""
        return to_frame(map(vars, self.timeline), Moment)

    def plot(self, path: PathLike | None = None) -> "altair.VConcatChart":
        """The Altair chart of the timeline.

        With a path that ends in `.svg`, `.png` or `.html`, it is also saved there.
        """
        from llmsim._views.charts.saving import draw_and_save
        from llmsim._views.charts.timeline import timeline_chart

        return draw_and_save(lambda: timeline_chart(self), path)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.charts.saving import render_svg
        from llmsim._views.reports.replay import replay_report

        return to_html(replay_report(self), render_svg(self.plot()))


def replay(
    model: PathLike | None = None,
    system: PathLike | None = None,
    trace: "PathLike | pandas.DataFrame | None" = None,
    *,
    scenario: PathLike | None = None,
    time_unit: str | None = None,
    hash_block_size: Count | None = None,
    rate_scale: Number | None = None,
    requests_per_s: Number | None = None,
    concurrency: Count | None = None,
    isl: Count | None = None,
    osl: Count | None = None,
    requests: Count | None = None,
    burstiness: Number | None = None,
    length_spread: Number | None = None,
    seed: Count | None = None,
    prefix_hit_rate: Number | None = None,
    max_ttft: str | None = None,
    min_tok_s_per_user: Number | None = None,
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
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    save_scenario: PathLike | None = None,
    plot: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Replay:
    """Simulate each request of a trace on one deployment: tail latency and goodput.

    Each keyword is the flag of the same name, which `llmsim replay --help` describes. Those not
    listed here are as in `estimate`. An overloaded deployment is an answer, with `overloaded` set.

    Args:
        trace: A file in a public format, or a CSV file or data frame with `arrival_s`,
            `input_tokens` and `output_tokens`. If left out, traffic is made up.
        time_unit: Of the trace's times, as in `"ms"`, where the trace does not show it.
        hash_block_size: The tokens that each of its `hash_ids` stands for, likewise.
        rate_scale: The trace arrives this many times as fast.
        requests_per_s: Or at this mean rate.
        concurrency: Or this many users each send a request as soon as their last one ends.
        isl: With `osl`, `requests`, `burstiness`, `length_spread` and `seed`, for made-up traffic.
        max_ttft: With `min_tok_s_per_user`, what a request must meet to count as goodput.
        plot: A file for the chart of the timeline, ending in `.svg`, `.png` or `.html`.
        progress: Told the share of the work that is done. If it raises, the replay stops.

    Raises:
        InputError: An argument or a file cannot be used.
        InfeasibleError: The deployment does not fit.
    """
    set = with_ignored_keys(set, ignore_key)
    arguments = dict(locals())
    from llmsim._readers.trace import TRACE_KEYWORDS, read_trace, trace_options
    from llmsim._views.charts.saving import check_chart_file

    question = read_question("replay", arguments, "trace", "plot", "progress", *TRACE_KEYWORDS)
    options = trace_options(arguments, paced=not any(key in question.given for key in _LOADS))
    if trace is None and not {"isl", "osl"} <= question.keywords.keys():
        raise InputError("give a trace, or --isl and --osl for made-up traffic")
    if plot is not None:
        check_chart_file(plot)
    replaced: tuple[str, ...] = ()
    if trace is not None or any(key in question.given for key in _LOADS):
        # The load that the caller gives replaces the scenario's, of whichever kind that is.
        replaced = tuple(k for k in _LOADS if k in question.keywords and k not in question.given)
    settings = question.given_settings + [(f"scenario.{key}", "null") for key in replaced]
    columns = None
    if trace is not None:
        columns = read_trace(trace, _part_of(progress, 0), options)
        progress = _part_of(progress, 0.5)
        if (columns.blocks or columns.cached_tokens) and "prefix_hit_rate" in question.keywords:
            warnings.warn(
                "--prefix-hit-rate holds only for requests without hash_ids or cached_tokens",
                stacklevel=2,
            )
    answer = _core.replay(question.given, settings, columns, progress)
    take_warnings(answer)
    if "infeasible" in answer:
        raise InfeasibleError(Infeasible(**answer["infeasible"]))
    if columns:
        answer["assumptions"] = (*columns.assumptions, *answer["assumptions"])
    result = wrap_replay(answer)
    if result.rejected:
        warnings.warn(
            f"{result.rejected:,} of {result.requests:,} requests were rejected, as too long for "
            "a worker's KV cache; give a worker more GPUs, or a narrower --kv-cache",
            stacklevel=2,
        )
    question.save({"trace": columns.name} if columns else None, without=replaced)
    if plot is not None:
        result.plot(plot)
    return result


def _part_of(
    progress: Callable[[float], object] | None, start: float
) -> Callable[[float], object] | None:
    """The callback for one half of the work."""
    return None if progress is None else lambda done: progress(start + done / 2)


def wrap_replay(answer: dict[str, Any]) -> Replay:
    """The core's answer as a result."""
    for key in ("ttft_ms", "tpot_ms", "latency_ms"):
        answer[key] = answer[key] and Percentiles(**answer[key])
    answer["timeline"] = tuple(Moment(**moment) for moment in answer["timeline"])
    return Replay(**answer)
