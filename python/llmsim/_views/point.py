"""An operating point."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

from llmsim._base.keywords import as_text

if TYPE_CHECKING:
    from llmsim._views.fleet import Fleet


@dataclass(frozen=True)
class Point:
    """A deployment's steady state under a closed loop of users, or at a rate of requests.

    In a disaggregated point the layout is the decode pool's, and `choices` has the prefill pool's.
    """

    system: str
    mode: Literal["aggregated", "disaggregated"]
    gpus: int
    """All of them, a prefill pool's included."""
    tp: int
    pp: int
    ep: int
    attention_dp: int
    dp: int
    """Workers, each of `tp x attention_dp x pp` GPUs."""
    concurrency: int
    """Users over the whole deployment."""
    tok_s_per_user: float | None
    """The inverse of TPOT. None when `osl` is 1."""
    output_tok_s_per_gpu: float
    ttft_ms: float
    """Mean time to the first token, queueing included."""
    tpot_ms: float | None
    """Mean time between output tokens, other users' prefill included. None when `osl` is 1."""
    usd_per_m_output_tokens: float | None
    """None when a system has no price."""
    burst_ttft_ms: float
    """Mean time to the first token when all users start at once."""
    requests_per_s: float
    decode_batch: float
    """Mean sequences that one worker decodes."""
    queued_users: float
    """Users who wait because the KV cache or the batch is full."""
    split_usd_per_m_input_tokens: float | None
    """With its output twin, the cost split by the GPU time that prompts and outputs take."""
    split_usd_per_m_output_tokens: float | None
    output_tokens_per_usd: float | None
    joules_per_output_token: float | None
    """At the facility's meter, prompts included. None when a GPU has no TDP."""
    output_tok_s_per_mw: float | None
    """For a megawatt of the facility's rated power."""
    kg_co2_per_m_output_tokens: float | None
    revenue_usd_per_gpu_hour: float | None
    """With cost and profit, for an hour of useful work. None without API prices."""
    cost_usd_per_gpu_hour: float | None
    profit_usd_per_gpu_hour: float | None
    payback_days: float | None
    """Until revenue less running costs repays the capital. None if never, or if none is spent."""
    price_estimated: bool
    """No purchase price is public, so every cost rests on an estimate."""
    choices: dict[str, Any] = field(hash=False)
    """The further keywords that `estimate` needs to reproduce the point."""
    low_tok_s_per_user: float | None
    """With its `high_`, the 80% interval. None with no figure, or for an uncalibrated engine."""
    high_tok_s_per_user: float | None
    low_output_tok_s_per_gpu: float | None
    high_output_tok_s_per_gpu: float | None
    low_ttft_ms: float | None
    high_ttft_ms: float | None
    low_tpot_ms: float | None
    high_tpot_ms: float | None
    low_usd_per_m_output_tokens: float | None
    high_usd_per_m_output_tokens: float | None
    caveats: tuple[str, ...]
    """Why the intervals are wider than for a case that has been measured."""
    projected: bool
    """From shares of the datasheet, as by `roofline`, and not from measured software."""


def interval(point: "Point | Fleet", key: str) -> tuple[float, float] | None:
    """The 80% interval of one figure, such as `ttft_ms`."""
    low, high = getattr(point, f"low_{key}"), getattr(point, f"high_{key}")
    return None if low is None else (low, high)


def point_row(point: Point) -> dict[str, Any]:
    """The keys of a point, without those that an estimate adds."""
    return {key.name: getattr(point, key.name) for key in fields(Point)}


def keep_prefill_system(point: dict[str, Any], given: object) -> dict[str, Any]:
    """Put a prefill system into `choices` as it was given: a file's name would not find it."""
    if given is not None and point["mode"] == "disaggregated":
        point["choices"]["prefill_system"] = as_text(given)
    return point


def interactivity(point: Point) -> float:
    """Tokens a second for each user, or 0 where one output token leaves that undefined."""
    return point.tok_s_per_user or 0


def best_point(
    points: Iterable[Point], min_tok_s_per_user: float, key: str = "output_tok_s_per_gpu"
) -> Point | None:
    """The point with the most of the figure `key` among those at least this interactive."""
    return max(
        (point for point in points if interactivity(point) >= min_tok_s_per_user),
        key=lambda point: getattr(point, key),
        default=None,
    )
