"""`llmsim report`."""

import llmsim
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, QUESTION, SET_SIDES, Flag

COMMAND = Command(
    llmsim.report,
    examples=("llmsim report keynote-h200-tp64 --set scenario.isl=8k --output h200.html",),
    rows=lambda page: [vars(page)],
    report=lambda page: [f"Wrote {page.output}: {page.title}"],
    flags={
        "source": Flag(QUESTION, "SOURCE", "a scenario or study below, or a path", positional=True),
        "other": Flag(
            QUESTION, "[SOURCE]", "a scenario to compare with the first", positional=True
        ),
        "output": Flag(OUTPUT, "FILE", "the page to write, ending in .html"),
        "set": SET_SIDES,
    },
    shows_progress=True,
)
