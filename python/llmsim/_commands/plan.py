"""The `plan` command."""

import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import Infeasible
from llmsim._base.frames import to_frame
from llmsim._base.keywords import (
    Count,
    Number,
    PathLike,
    Settings,
    as_flag,
    as_text,
    take_infeasible,
    take_warnings,
    with_ignored_keys,
)
from llmsim._commands.hardware import datasheets
from llmsim._commands.replay import wrap_replay
from llmsim._commands.trace_workload import read_traced_question
from llmsim._readers.profile import read_profile
from llmsim._views.fleet import Fleet, fleet_row
from llmsim._views.terms import OwnerFlip, wrap_flips

if TYPE_CHECKING:
    import pandas

_COMMAND_WIDTH = 96
# The keywords of a plan that `estimate` takes as they are.
_JOB_KEYWORDS = (
    *("isl", "osl", "prefix_hit_rate", "weights", "dense_weights", "expert_weights", "kv_cache"),
    *("math", "engine", "as_of", "draft_tokens", "acceptance_rate", "accepted_tokens"),
    *("draft_model", "owner", "input_price", "output_price", "cached_price"),
)


@dataclass(frozen=True)
class Plan:
    """For each system, the smallest fleet that meets the limits."""

    model: str
    isl: int
    osl: int
    capped: bool
    """The fleets are sized by a budget or a power cap, and not by a load."""
    best: Fleet
    """The cheapest or, if `capped`, the one that serves most."""
    fleets: tuple[Fleet, ...] = field(repr=False)
    """Best first."""
    infeasible: tuple[Infeasible, ...]
    """One for each system that has no fleet."""
    assumptions: tuple[str, ...] = field(repr=False)
    max_ttft_ms: float | None
    """The limit on the mean TTFT that was in force; None with none."""
    min_tok_s_per_user: float | None
    owner: str
    """Whose costs apply."""
    owner_flips: tuple[OwnerFlip, ...] = field(repr=False)
    """The other owners for whom another system, or another way to pay, costs least a request."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each fleet. A missing figure is NaN."""
        return to_frame(map(fleet_row, self.fleets), Fleet)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.plan import plan_report

        return to_html(plan_report(self), chart_svg="")


def plan(
    model: PathLike | None = None,
    system: PathLike | Iterable[PathLike] | None = None,
    *,
    scenario: PathLike | None = None,
    isl: Count | None = None,
    osl: Count | None = None,
    trace: "PathLike | pandas.DataFrame | None" = None,
    time_unit: str | None = None,
    hash_block_size: Count | None = None,
    requests_per_s: Number | None = None,
    profile: PathLike | Iterable[Number] | None = None,
    headroom: Number | None = None,
    budget: Number | None = None,
    power_cap: str | None = None,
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
    p99_ttft: str | None = None,
    p99_tpot: str | None = None,
    tp: Count | None = None,
    pp: Count | None = None,
    ep: Count | None = None,
    attention_dp: Count | None = None,
    redundant_experts: Count | None = None,
    overlap: bool | str | None = None,
    prefill_chunk: Count | None = None,
    mode: str | None = None,
    prefill_tp: Count | None = None,
    prefill_pp: Count | None = None,
    prefill_ep: Count | None = None,
    prefill_attention_dp: Count | None = None,
    prefill_redundant_experts: Count | None = None,
    prefill_overlap: bool | str | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    save_scenario: PathLike | None = None,
    threads: Count | None = None,
    progress: Callable[[float], object] | None = None,
) -> Plan:
    """Size the cheapest fleet for a load, or the largest for a budget or a power cap.

    Each keyword is the flag of the same name, which `llmsim plan --help` describes. Those not
    listed here are as in `frontier`. A system with no fleet gets a warning.

    Args:
        requests_per_s: The load, which arrives at random.
        profile: Or a rate for each hour: a list, or a CSV file with a `requests_per_s` column.
        trace: As in `replay`. Its means stand for the lengths, hit rate and load, if left out.
        time_unit: With `hash_block_size`, as in `replay`.
        p99_ttft: With `p99_tpot`, limits such as `"2s"`, which a replay of each fleet confirms.
        headroom: The limits hold at this share above the peak, as in `0.2` or `"20%"`.
        budget: Instead of a load, dollars a month.
        power_cap: Instead of a load, the facility's rated power with its unit, as in `"1MW"`.
        gpus: The most that one worker may use; the fleet has no limit.
        input_price: With `output_price`, what an API would charge for a million tokens.

    Raises:
        InputError: An argument or a file cannot be used.
        InfeasibleError: No system has a fleet that meets the limits.
    """
    set = with_ignored_keys(set, ignore_key)
    arguments = dict(locals())
    from_profile: tuple[str, ...] = ()
    if isinstance(profile, str | os.PathLike):
        arguments["profile"], from_profile = read_profile(profile)
    question, requests, from_trace = read_traced_question("plan", arguments, "progress")
    answer = _core.plan(question.given, question.given_settings, progress, requests)
    answer["assumptions"] = (*from_profile, *from_trace, *answer["assumptions"])
    take_warnings(answer)
    wrap_flips(answer)
    infeasible = take_infeasible(answer, answered=bool(answer["fleets"]))
    question.save({"trace": requests.name} if requests and answer["fleets"][0]["replay"] else None)
    keywords, settings = question.keywords, question.settings
    references = {row.system: given for given, row in datasheets(keywords, settings).items()}
    fleets = []
    for fleet in answer.pop("fleets"):
        point = fleet.pop("point")
        command = _estimate_command(point, references[point["system"]], keywords, settings)
        if replayed := fleet["replay"]:
            where = {"model": answer["model"], "system": point["system"], "gpus": point["gpus"]}
            fleet["replay"] = wrap_replay(replayed | where | {"concurrency": None})
        flat = point | fleet | {"gpus_used": point["gpus"], "estimate_command": command}
        fleets.append(Fleet(**{key.name: flat[key.name] for key in fields(Fleet)}))
    capped = "budget" in keywords or "power_cap" in keywords
    return Plan(
        **answer, capped=capped, best=fleets[0], fleets=tuple(fleets), infeasible=infeasible
    )


def _estimate_command(
    point: Mapping[str, Any],
    system: str,
    keywords: Mapping[str, object],
    settings: Iterable[tuple[str, str]],
) -> str:
    given = {"model": keywords["model"], "system": system}
    given |= {key: keywords[key] for key in _JOB_KEYWORDS if key in keywords}
    given["requests_per_s"] = f"{point['requests_per_s']:.10g}"
    given |= {key: point[key] for key in ("tp", "pp", "ep", "attention_dp", "dp")}
    flags = [*(given | point["choices"]).items(), *(("set", "=".join(pair)) for pair in settings)]
    words = (f"{as_flag(key)} {shlex.quote(as_text(value))}" for key, value in flags)
    lines = ["llmsim estimate"]
    for flag in words:
        if len(lines[-1]) + len(flag) > _COMMAND_WIDTH:
            lines.append(" ")
        lines[-1] += f" {flag}"
    return " \\\n".join(lines)
