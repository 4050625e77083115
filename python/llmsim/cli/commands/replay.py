"""`llmsim replay`."""

from typing import Any

import llmsim
from llmsim import Replay
from llmsim._views.reports.replay import replay_report
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, PREFILL, SHARED_FLAGS, Flag

_LOAD = "load"
_MADE_UP = "made-up traffic, without a trace"
_GOODPUT = "goodput (limits on each request)"


def _rows(replay: Replay) -> list[dict[str, Any]]:
    row: dict[str, Any] = {}
    for key, value in vars(replay).items():
        if key in ("ttft_ms", "tpot_ms", "latency_ms"):
            names = ("mean", "p50", "p95", "p99")
            row |= {f"{name}_{key}": getattr(value, name, None) for name in names}
        elif key not in ("timeline", "assumptions"):
            row[key] = value
    return [row]


COMMAND = Command(
    llmsim.replay,
    examples=(
        "llmsim replay --model llama-3.1-8b --system h200-sxm --isl 2k --osl 300 \\\n"
        "    --requests-per-s 8 --burstiness 2 --max-ttft 500ms",
        "printf 'arrival_s,input_tokens,output_tokens\\n0,900,200\\n0.4,3000,50\\n' > trace.csv\n"
        "  llmsim replay trace.csv --model qwen3-32b --system h200-sxm --tp 2 --rate-scale 3",
    ),
    rows=_rows,
    report=replay_report,
    flags={
        "trace": Flag(
            _LOAD, "[TRACE]", "CSV or JSON with times and lengths, packed or not", positional=True
        ),
        **{
            key: SHARED_FLAGS[key]._replace(group=_LOAD) for key in ("time_unit", "hash_block_size")
        },
        "rate_scale": Flag(_LOAD, "FACTOR", "the trace arrives this many times as fast"),
        "requests_per_s": Flag(_LOAD, "RATE", "or the mean rate of arrivals"),
        "concurrency": Flag(_LOAD, "N", "or users who each keep one request in flight"),
        "prefix_hit_rate": SHARED_FLAGS["prefix_hit_rate"]._replace(group=_LOAD),
        **{key: SHARED_FLAGS[key]._replace(group=_MADE_UP) for key in ("isl", "osl")},
        "requests": Flag(_MADE_UP, "N", "how many (default: 10000)"),
        "burstiness": Flag(_MADE_UP, "CV", "the gaps' deviation over their mean (default: 1)"),
        "length_spread": Flag(_MADE_UP, "SHARE", "lengths vary evenly by up to this (default: 0)"),
        "seed": Flag(_MADE_UP, "N", "the same seed gives the same traffic (default: 0)"),
        "max_ttft": Flag(_GOODPUT, "TIME", "on the time to the first token, as in 2s"),
        "min_tok_s_per_user": Flag(_GOODPUT, "RATE", "on the speed of the tokens after it"),
        "mode": Flag(PREFILL, "MODE", "aggregated, or disaggregated, which any flag below implies"),
        "plot": Flag(OUTPUT, "FILE", "save the timeline as .svg, .png or .html"),
    },
    shows_progress=True,
)
