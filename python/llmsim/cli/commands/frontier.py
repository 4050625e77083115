"""`llmsim frontier`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import llmsim
from llmsim._views.point import point_row
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, SEARCH_FLAGS, Flag

if TYPE_CHECKING:
    from llmsim._views.blocks import Block


def _report(result: llmsim.Frontier) -> "Iterable[Block]":
    from llmsim._views.reports.frontier import frontier_report  # JSON and CSV start without it.

    return frontier_report(result)


COMMAND = Command(
    llmsim.frontier,
    examples=(
        "llmsim frontier --model deepseek-r1 --system h200-sxm gb200-nvl72 --isl 8k --osl 1k",
        "llmsim frontier --model qwen3-32b --system h200-sxm --isl 4000 --osl 500 --gpus 32 \\\n"
        "    --weights fp8 --max-ttft 1s --format csv",
        "# A layout flag pins that degree, and the others are searched.\n"
        "  llmsim frontier --model llama-3.3-70b --system b200-sxm --isl 1k --osl 1k --tp 4 \\\n"
        "    --plot frontier.html",
    ),
    rows=lambda frontier: map(point_row, frontier.points),
    report=_report,
    flags={
        **SEARCH_FLAGS,
        "per": Flag(OUTPUT, "MEASURE", "rank and draw by gpu (default), dollar or megawatt"),
    },
    shows_progress=True,
)
