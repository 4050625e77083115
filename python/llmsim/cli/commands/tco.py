"""`llmsim tco`."""

from collections.abc import Iterator
from typing import Any

import llmsim
from llmsim._views.reports.tco import tco_report
from llmsim.cli.command import Command
from llmsim.cli.flags import MONEY, Flag


def _rows(tco: llmsim.Tco) -> Iterator[dict[str, Any]]:
    for line, usd in tco.lines.items():
        yield {
            "system": tco.system,
            "owner": tco.owner,
            "line": line,
            "usd_per_gpu_hour": usd,
            "working": tco.working[line],
            "price_estimated": tco.price_estimated,
        }


COMMAND = Command(
    llmsim.tco,
    examples=(
        "llmsim tco --system gb200-nvl72 --owner neocloud",
        "llmsim tco --system h200-sxm --set costs.server_usd=280000 --set costs.life=4y \\\n"
        "    --set costs.cost_of_capital=13% --set costs.utilisation=80%",
    ),
    rows=_rows,
    report=tco_report,
    flags={"set": Flag(MONEY, "PATH=VALUE", "change a field, as in costs.life=4y")},
)
