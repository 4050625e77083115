"""`llmsim study`."""

import llmsim
from llmsim._study import study_columns
from llmsim._study_report import study_report
from llmsim.cli.command import Command
from llmsim.cli.flags import QUESTION, Flag

COMMAND = Command(
    llmsim.study,
    examples=(
        "llmsim study mlperf",
        "llmsim study mlperf --set costs.usd_per_gpu_hour=3 --set scenario.recompute=full",
    ),
    rows=lambda study: map(vars, study.rows),
    columns=lambda _: study_columns(),
    report=study_report,
    flags={
        "name": Flag(QUESTION, "STUDY", "one of the studies below, or a path", positional=True),
        "set": Flag(
            QUESTION, "PATH=VALUE", "change a field of every side; scenario.KEY is a keyword"
        ),
    },
)
