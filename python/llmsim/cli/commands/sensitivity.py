"""`llmsim sensitivity`."""

from dataclasses import fields

import llmsim
from llmsim._views.reports.sensitivity import sensitivity_report
from llmsim.cli.command import Command
from llmsim.cli.flags import QUESTION, SEARCH_FLAGS, Flag

COMMAND = Command(
    llmsim.sensitivity,
    examples=(
        "llmsim sensitivity --model llama-3.3-70b --system h200-sxm b200-sxm --isl 1k --osl 1k \\\n"
        "    --max-ttft 1s --min-tok-s-per-user 40 --plot tornado.html",
    ),
    rows=lambda result: map(vars, result.swings),
    columns=lambda _: [key.name for key in fields(llmsim.Swing)],
    report=sensitivity_report,
    flags={
        **SEARCH_FLAGS,
        "system": Flag(QUESTION, "SYSTEM", "one to vary, then others to tie with it", several=True),
        "change": Flag(QUESTION, "SHARE", "by which each input moves either way (default: 20%)"),
    },
    shows_progress=True,
)
