"""`llmsim study`."""

import llmsim
from llmsim._views.reports.study import study_report
from llmsim._workflows.study import STUDY_COLUMNS, study_rows
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, QUESTION, SET_SIDES, Flag

COMMAND = Command(
    llmsim.study,
    examples=(
        "llmsim study keynote",
        "llmsim study keynote --set system.scale_out.latency=10us --plot keynote.html",
        "llmsim study mlperf --set costs.usd_per_gpu_hour=3 --set scenario.recompute=full",
    ),
    rows=study_rows,
    columns=lambda _: STUDY_COLUMNS,
    report=study_report,
    flags={
        "name": Flag(QUESTION, "STUDY", "one of the studies below, or a path", positional=True),
        "set": SET_SIDES,
        "plot": Flag(OUTPUT, "FILE", "save its charts as one figure: .svg, .png or .html"),
    },
    shows_progress=True,
)
