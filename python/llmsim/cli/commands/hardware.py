"""`llmsim hardware`."""

import llmsim
from llmsim._views.reports.hardware import hardware_report
from llmsim.cli.command import Command
from llmsim.cli.flags import QUESTION, Flag

COMMAND = Command(
    llmsim.hardware,
    examples=(
        "llmsim hardware h100-sxm b200-sxm gb200-nvl72 mi355x",
        "llmsim hardware --baseline h200-sxm --precision fp8 --owner renter --format csv",
    ),
    rows=lambda hardware: (
        vars(row) | {"baseline_price_estimated": hardware.baseline_price_estimated}
        for row in hardware.rows
    ),
    report=hardware_report,
    flags={
        "system": Flag(
            QUESTION,
            "SYSTEM",
            "catalogue names or paths (default: the whole catalogue)",
            several=True,
            positional=True,
            also_named=True,
        ),
        "baseline": Flag(QUESTION, "SYSTEM", "of the ratios (default: the first, or h100-sxm)"),
        "precision": Flag(
            QUESTION, "TYPE", "per watt, mm2 and dollar: bf16 (default), int8, fp8, fp6, fp4"
        ),
    },
)
