"""The `replay` command."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import ask, command, part_of
from llmsim._commands.origins import with_point
from llmsim._commands.question import read_question
from llmsim._commands.result import Result, Rows
from llmsim._commands.trace_workload import TRACE_KEYS
from llmsim._schema import keywords as signatures
from llmsim._schema import replay as records
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair
    import pandas

    from llmsim._views.blocks import Block

_LOADS = ("concurrency", "requests_per_s")
_TURNS = ("turns", "turn_isl", "think_time")


class Replay(records.Replay, Result):
    def to_pandas(self) -> pandas.DataFrame:
        """The timeline, with a row for each slice. A missing figure is NaN."""
        import pandas

        return pandas.DataFrame(map(vars, self.timeline), dtype=float)

    def _report(self) -> Iterable[Block]:
        return reports.replay_report(self)

    def _rows(self) -> Rows:
        row: dict[str, Any] = {}
        for key, value in vars(self).items():
            if key in ("ttft_ms", "tpot_ms", "latency_ms"):
                names = ("mean", "p50", "p95", "p99")
                row |= {f"{name}_{key}": getattr(value, name, None) for name in names}
            elif key not in ("timeline", "assumptions"):
                row[key] = value
        return [row]

    def _chart(self) -> altair.TopLevelMixin:
        return charts.timeline_chart(self)


@command(signatures.replay)
def replay(arguments: Arguments) -> Replay:
    question = read_question(with_point(arguments))
    trace, progress = arguments.own["trace"], arguments.own["progress"]
    loaded = any(key in question.given for key in _LOADS)
    columns = None
    if any(arguments.own[key] is not None for key in TRACE_KEYS):
        from llmsim._readers.trace import read_trace, trace_options  # Slow to import.

        options = trace_options(arguments.own, paced=not loaded)
        columns = read_trace(trace, part_of(progress, 0, 0.5), options)
    if trace is None and not {"isl", "osl"} <= question.keywords.keys():
        raise InputError("give a trace, or --isl and --osl for made-up traffic")
    replaced: tuple[str, ...] = ()
    if trace is not None or loaded:
        # The load that the caller gives replaces the scenario's, of whichever kind that is.
        keys = _LOADS if trace is None else (*_LOADS, *_TURNS)
        replaced = tuple(k for k in keys if k in question.keywords and k not in question.given)
    settings = question.given_settings + [(f"scenario.{key}", "null") for key in replaced]
    if columns is not None:
        progress = part_of(progress, 0.5, 1)
        says = columns.blocks or columns.cached_tokens or columns.conversations
        if says and "prefix_hit_rate" in question.keywords:
            warn(
                "--prefix-hit-rate holds only for requests without hash_ids or cached_tokens, "
                "and outside any conversation"
            )
    result: Replay = ask("replay", question.given, settings, progress, trace=columns).result
    if result.rejected:
        warn(
            f"{result.rejected:,} of {result.requests:,} requests were rejected, as too long for "
            "a worker's KV cache; give a worker more GPUs, or a narrower --kv-cache"
        )
    question.save(without=replaced)
    if columns and question.destination:
        warn("--save-scenario: a replay's scenario has no place for --trace; give that flag again")
    return replace(
        result, assumptions=(*(columns.assumptions if columns else ()), *result.assumptions)
    )
