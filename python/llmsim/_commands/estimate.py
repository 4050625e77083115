"""The `estimate` command."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from llmsim import _core
from llmsim._base.errors import Infeasible, InfeasibleError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import (
    Count,
    Number,
    PathLike,
    Settings,
    take_warnings,
    with_ignored_keys,
)
from llmsim._commands.model import Precision
from llmsim._commands.question import read_question
from llmsim._views.point import Point, keep_prefill_system


@dataclass(frozen=True)
class OperatorTime:
    """One operator's part of a step, summed over layers and pipeline stages."""

    name: str
    time_ms: float
    speed_of_light_ms: float
    """The same work at the datasheet's rates, with no latency."""
    bound: str
    """What it mostly waits for: `memory`, `compute`, `network`, `latency` or `host`."""


@dataclass(frozen=True)
class StepBreakdown:
    """One pass of a batch through a worker. The batch is that of one attention rank."""

    decode_sequences: float
    prefill_tokens: float
    time_ms: float
    """Less than the sum of the operators where they overlap."""
    operators: tuple[OperatorTime, ...]
    """In the order in which they run."""


@dataclass(frozen=True)
class MemoryAccount:
    """The memory of a worker's fullest GPU. The first five parts make up `capacity_bytes`."""

    weight_bytes: int
    activation_bytes: int
    runtime_bytes: int
    """The driver's context and communication buffers."""
    kv_pool_bytes: int
    """What the engine sets aside for KV cache and recurrent state."""
    unused_bytes: int
    """What the engine's memory fraction leaves alone."""
    capacity_bytes: int
    kv_bytes_per_sequence: int
    """What admitting one sequence takes from the pool."""
    max_sequences: int
    """That one worker admits, by its memory and its batch limit."""
    worker_weight_bytes: int
    """Over all GPUs of one worker, copies included."""


@dataclass(frozen=True)
class Launch:
    """How to start a deployment under a serving engine."""

    engine: str
    command: str | None
    """For a POSIX shell, with `"$MODEL"` for the checkpoint. None if the engine cannot run it."""
    notes: tuple[str, ...]
    """What else the command needs, or why there is none."""


@dataclass(frozen=True)
class Estimate(Point):
    """A point with its terms."""

    model: str
    isl: int
    osl: int
    engine: str
    precision: Precision
    bottleneck: str
    """A sentence on what limits this point."""
    decode_step: StepBreakdown | None
    """A step with no prompt tokens. None when `osl` is 1."""
    prefill_step: StepBreakdown
    """A typical step that carries prompt tokens."""
    memory: MemoryAccount
    prefill_memory: MemoryAccount | None
    """The prefill pool's, when disaggregated."""
    kv_transfer_ms: float | None
    """For one request, when disaggregated."""
    assumptions: tuple[str, ...]
    """Every default and estimate that the answer rests on."""
    launch: Launch | None
    """None unless it was asked for."""


def estimate(
    model: PathLike | None = None,
    system: PathLike | None = None,
    *,
    scenario: PathLike | None = None,
    isl: Count | None = None,
    osl: Count | None = None,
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
    concurrency: Count | None = None,
    requests_per_s: Number | None = None,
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
    dot: PathLike | None = None,
    launch: str | None = None,
) -> Estimate:
    """Predict one deployment: latency, throughput and cost, with time and memory by part.

    Each keyword is the flag of the same name, which `llmsim estimate --help` describes. Text is
    read as on the command line, so `isl="8k"` is `isl=8192`.

    Args:
        model: A catalogue name or a path, as are `system`, `engine` and `draft_model`.
        isl: Mean input tokens; `osl` is the mean output tokens.
        concurrency: Users over the whole deployment; 1 if left out.
        requests_per_s: Instead of `concurrency`, the rate of requests that arrive at random.
        tp: With `pp`, `ep`, `attention_dp` and `dp`, the layout. Each is 1 if left out.
        mode: `"aggregated"` or `"disaggregated"`, which any keyword of the prefill pool implies.
        owner: Whose costs apply: one of `owner_names()`, or a path.
        input_price: With `output_price` and `cached_price`, dollars for a million tokens.
        set: Changes to any field, as in `{"gpu.hbm_bandwidth": "9.6 TB/s"}`.
        dot: A file for the cost graph of a decode step, in Graphviz DOT.
        launch: `"vllm"`, `"sglang"` or `"trtllm"`, for the command that starts the deployment.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        save_scenario: A YAML file in which to save the question, with its whole layout pinned.

    Raises:
        InputError: An argument or a file cannot be used.
        InfeasibleError: The deployment does not fit, or cannot keep up with `requests_per_s`.
    """
    set = with_ignored_keys(set, ignore_key)
    question = read_question("estimate", locals(), "dot")
    graph_file = None if dot is None else check_destination(dot, "--dot")
    answer = _core.estimate(question.given, question.given_settings, graph=graph_file is not None)
    take_warnings(answer)
    if "infeasible" in answer:
        raise InfeasibleError(Infeasible(**answer["infeasible"]))
    if graph_file is not None:
        write_file(graph_file, answer.pop("dot").encode(), "--dot")
    result = _wrap(keep_prefill_system(answer, question.keywords.get("prefill_system")))
    at_rate = "requests_per_s" in question.keywords
    question.save(_pins(result, at_rate), without=("max_ttft", "min_tok_s_per_user"))
    return result


def _pins(point: Point, at_rate: bool) -> dict[str, object]:
    """The keywords that leave a search only this point. A rate stands in place of the users."""
    keys = ("mode", "gpus", "tp", "pp", "ep", "attention_dp", "dp")
    users = {} if at_rate else {"concurrency": point.concurrency}
    # `choices` names overlap only where it is on, and a search would try both.
    pools = ("",) if point.mode == "aggregated" else ("", "prefill_")
    off = {f"{pool}overlap": False for pool in pools}
    return {key: getattr(point, key) for key in keys} | users | off | point.choices


def _wrap(answer: dict[str, Any]) -> Estimate:
    for key in ("decode_step", "prefill_step"):
        if step := answer[key]:
            step["operators"] = tuple(OperatorTime(**operator) for operator in step["operators"])
            answer[key] = StepBreakdown(**step)
    for key in ("memory", "prefill_memory"):
        if account := answer[key]:
            answer[key] = MemoryAccount(**account)
    if launch := answer["launch"]:
        answer["launch"] = Launch(**launch)
    answer["precision"] = Precision(**answer["precision"])
    answer["assumptions"] = tuple(answer["assumptions"])
    return Estimate(**answer)
