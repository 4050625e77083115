"""What a finance meeting reads of a GPU's cost: each line, with the arithmetic to check it."""

from collections.abc import Iterator

from llmsim._base import wording
from llmsim._base.wording import dollars, figure
from llmsim._schema.money import Tco
from llmsim._views.blocks import Block, Bullets, Table
from llmsim._views.terms import flips_text


def tco_report(tco: Tco) -> Iterator[Block]:
    """The blocks of the report."""
    name = wording.priced_name(tco.system, tco.price_estimated)
    text = f"{name} costs {dollars(tco.usd_per_gpu_hour)} a GPU-hour; the owner is {tco.owner}."
    if tco.break_even_utilisation is not None:
        text += f" Renting costs {_rental(tco)}."
    yield text + flips_text(tco.owner_flips)
    total = tco.usd_per_gpu_hour
    rows = [
        (line, f"{usd:,.3f}", f"{usd / total:.1%}" if total else "", tco.working.get(line, ""))
        for line, usd in (*tco.lines.items(), ("total", total))
        if usd or line == "total"
    ]
    title = wording.priced_name("Cost of a GPU-hour of useful work", tco.price_estimated)
    yield Table(title, ("line", "$/GPU-hour", "share", "working"), "<>>~", rows)
    if rows_of_owning := _owning(tco):
        title = wording.priced_name("Owning against renting", tco.price_estimated)
        yield Table(title, ("", ""), "<~", rows_of_owning)
    yield Bullets("Assumptions", tco.assumptions)
    if tco.sources:
        note = "--set costs.KEY=VALUE changes any of these."
        yield Table("Sources", ("key", "source"), "<~", list(tco.sources.items()), note)


def _rental(tco: Tco) -> str:
    return wording.flagged(dollars(tco.rental_usd_per_gpu_hour), tco.rental_estimated)


def _owning(tco: Tco) -> list[tuple[str, ...]]:
    if tco.capital_usd_per_gpu is None:
        return []
    capital = ("Capital", f"{dollars(tco.capital_usd_per_gpu)} a GPU")
    share = tco.break_even_utilisation
    if share is None:
        return [capital, ("Rental", "no price is known")]
    return [
        capital,
        ("Rental", f"{_rental(tco)} a GPU-hour"),
        (
            "Break-even",
            f"owning costs less if the GPU works more than {share:.0%} of all hours"
            if share <= 1
            else "renting costs less even if the GPU works in every hour",
        ),
        (
            "Payback",
            "never"
            if tco.payback_days is None
            else f"{figure(tco.payback_days)} days of rent saved repay the capital",
        ),
    ]
