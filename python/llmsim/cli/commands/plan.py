"""`llmsim plan`."""

import llmsim
from llmsim._views.fleet import fleet_row
from llmsim._views.reports.plan import plan_report
from llmsim.cli.command import Command
from llmsim.cli.flags import QUESTION, SEARCH_FLAGS, Flag

_NEED = "need (a load, or else a budget, a power cap or both)"

COMMAND = Command(
    llmsim.plan,
    examples=(
        "llmsim plan --model llama-3.3-70b --system h200-sxm b200-sxm --isl 1k --osl 1k \\\n"
        "    --requests-per-s 50 --max-ttft 1s --min-tok-s-per-user 40 --headroom 20%",
        "llmsim plan --model qwen3-32b --system h200-sxm mi300x --isl 4k --osl 500 \\\n"
        "    --max-ttft 2s --power-cap 1MW --input-price 0.1 --output-price 0.3",
    ),
    rows=lambda plan: map(fleet_row, plan.fleets),
    report=plan_report,
    flags={
        **SEARCH_FLAGS,
        "gpus": Flag(QUESTION, "N", "the most that one worker may use (default: 72)"),
        "requests_per_s": Flag(_NEED, "RATE", "the load, which arrives at random"),
        "profile": Flag(_NEED, "FILE", "or a CSV with the columns hour and requests_per_s"),
        "p99_ttft": Flag(QUESTION, "TIME", "limit on the 99th percentile, confirmed by a replay"),
        "p99_tpot": Flag(QUESTION, "TIME", "the same for TPOT, as in 50ms"),
        "headroom": Flag(_NEED, "SHARE", "meet the limits this far above the peak (default: 0)"),
        "budget": Flag(_NEED, "USD", "dollars a month, as in 250k or 1.5M"),
        "power_cap": Flag(_NEED, "POWER", "on the facility's rated power, as in 500kW"),
    },
    shows_progress=True,
)
