"""`llmsim validate`."""

import llmsim
from llmsim._views.reports.validation import validation_report
from llmsim.cli.command import Command
from llmsim.cli.flags import CASE_FLAGS, CASES, OUTPUT, Flag

COMMAND = Command(
    llmsim.validate,
    examples=(
        "llmsim validate measured.csv",
        "llmsim validate measured.csv --leave-out layout --plot errors.html",
    ),
    rows=lambda validation: map(vars, validation.errors),
    report=validation_report,
    flags={
        **CASE_FLAGS,
        "leave_out": Flag(CASES, "layout|model|system", "predict each by a fit without its rows"),
        "gpu": Flag(CASES, "", "measure this machine's GPU, which takes about a minute"),
        "output": Flag(OUTPUT, "DIR", "keep the tables that --gpu measures, for calibrate"),
    },
    shows_progress=True,
)
