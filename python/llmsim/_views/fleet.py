"""A fleet of one system, as a plan sizes it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from llmsim._commands.replay import Replay


@dataclass(frozen=True)
class Fleet:
    """Whole servers or racks, and the deployment on them.

    From `mode` on, the keys are those of a `Point`, at the peak rate with headroom or, with
    a `replay`, at the higher rate that the fleet may have been sized for to hold its tails.
    """

    system: str
    servers: int
    """Or racks, where a system is sold so."""
    gpus: int
    """Those bought."""
    gpus_used: int
    """Those at work."""
    peak_requests_per_s: float
    """Without headroom, which `requests_per_s` includes."""
    kw: float | None
    """The facility's rated power. None when a GPU has no TDP."""
    capital_usd: float | None
    """None unless the fleet is bought."""
    usd_per_month: float | None
    """For all hours, busy or not. None when the system has no price."""
    usd_per_m_output_tokens: float | None
    """At the mean load, idle GPUs included."""
    price_estimated: bool
    """The price is not public, or is other hardware's, so the fleet's own costs are estimates."""
    rental_usd_per_month: float | None
    """Renting in each hour only the servers that it needs. None with no rental price."""
    rental_break_even_utilisation: float | None
    """The mean load, as a share of the peak, above which this fleet costs less than renting."""
    api_usd_per_month: float | None
    """Buying the same tokens. None without API prices."""
    api_break_even_utilisation: float | None
    estimate_command: str = field(repr=False)
    """For a POSIX shell: the `llmsim estimate` that checks this fleet."""
    replay: Replay | None = field(repr=False)
    """The one that confirmed the limits on the 99th percentile. None without such limits."""
    mode: Literal["aggregated", "disaggregated"]
    tp: int
    pp: int
    ep: int
    attention_dp: int
    dp: int
    choices: dict[str, Any] = field(hash=False)
    requests_per_s: float
    concurrency: int
    """Mean requests in the system."""
    ttft_ms: float
    tpot_ms: float | None
    tok_s_per_user: float | None
    output_tok_s_per_gpu: float
    """Over `gpus_used`."""
    joules_per_output_token: float | None
    kg_co2_per_m_output_tokens: float | None
    low_ttft_ms: float | None
    high_ttft_ms: float | None
    low_tpot_ms: float | None
    high_tpot_ms: float | None
    low_tok_s_per_user: float | None
    high_tok_s_per_user: float | None
    low_output_tok_s_per_gpu: float | None
    high_output_tok_s_per_gpu: float | None
    caveats: tuple[str, ...]
    projected: bool
    rental_estimated: bool
    """The rental price is that of other hardware."""


def fleet_row(fleet: Fleet) -> dict[str, Any]:
    """A fleet's keys for a flat table, with the tails of its replay, if any, in place of it."""
    row = dict(vars(fleet))
    if replay := row.pop("replay"):
        row["p99_ttft_ms"] = replay.ttft_ms.p99
        row["p99_tpot_ms"] = replay.tpot_ms and replay.tpot_ms.p99
    return row
