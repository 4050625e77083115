"""`llmsim compare`."""

import llmsim
from llmsim._commands.compare import cause_rows
from llmsim._views.reports.compare import compare_report
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, QUESTION, SEARCH_FLAGS, SET_SIDES, Flag

_CAUSES = (
    "precision, flops, memory_bandwidth, memory_capacity, scale_up_domain, link_speed, software, "
    "layout_freedom, workload, limits, model, price_or_power"
)

COMMAND = Command(
    llmsim.compare,
    examples=(
        "llmsim compare keynote-h200-tp64 keynote-gb200",
        "llmsim compare keynote-h200 keynote-gb200 --per dollar --order link_speed precision \\\n"
        "    --plot waterfall.svg",
    ),
    rows=cause_rows,
    report=compare_report,
    flags={
        "a": Flag(QUESTION, "A", "the baseline: a scenario below, or a path", positional=True),
        "b": Flag(QUESTION, "B", "the other; the ratio is B over A", positional=True),
        "per": Flag(QUESTION, "MEASURE", "gpu (default), dollar, megawatt or watt"),
        "order": Flag(
            QUESTION,
            "CAUSE",
            f"the waterfall's first steps; the rest follow in this order: {_CAUSES}",
            several=True,
        ),
        "set": SET_SIDES,
        "threads": SEARCH_FLAGS["threads"],
        "plot": Flag(OUTPUT, "FILE", "save the waterfall as .svg, .png or .html"),
    },
    shows_progress=True,
)
