"""The `tco` command."""

from dataclasses import dataclass, field

from llmsim import _core
from llmsim._base.keywords import PathLike, Settings
from llmsim._commands.question import read_question
from llmsim._views.terms import OwnerFlip, wrap_flips


@dataclass(frozen=True)
class Tco:
    """The total cost of ownership of one GPU."""

    system: str
    owner: str
    usd_per_gpu_hour: float
    """For an hour of useful work."""
    lines: dict[str, float] = field(hash=False)
    """By name, the parts that sum to `usd_per_gpu_hour`."""
    working: dict[str, str] = field(hash=False, repr=False)
    """For each line, its arithmetic."""
    capital_usd_per_gpu: float | None
    """Servers, network, storage and facility. None unless the system is bought."""
    rental_usd_per_gpu_hour: float | None
    break_even_utilisation: float | None
    """The share of hours in use above which owning costs less than renting."""
    payback_days: float | None
    """The rented time that would pay for the purchase, if any does."""
    price_estimated: bool
    """The price is not public, or is other hardware's, so every cost is an estimate."""
    assumptions: tuple[str, ...] = field(repr=False)
    sources: dict[str, str] = field(hash=False, repr=False)
    """By the key of a costs file."""
    rental_estimated: bool
    """The rental price is that of other hardware."""
    owner_flips: tuple[OwnerFlip, ...] = field(repr=False)
    """The other owners for whom the other of owning and renting costs less."""

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.tco import tco_report

        return to_html(tco_report(self), chart_svg="")


def tco(
    system: PathLike | None = None,
    *,
    scenario: PathLike | None = None,
    owner: PathLike | None = None,
    set: Settings | None = None,
    save_scenario: PathLike | None = None,
) -> Tco:
    """Work out what a GPU-hour costs, line by line, and whether owning beats renting.

    Args:
        system: A catalogue name or a path.
        owner: One of `owner_names()` or a path; `"hyperscaler"` if left out.
        set: Changes to any field, as in `{"costs.life": "4y"}`.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        save_scenario: A YAML file in which to save the question.

    Raises:
        InputError: An argument or a file cannot be used, or the system has no price.
    """
    question = read_question("tco", locals())
    answer = _core.tco(question.given, question.given_settings)
    wrap_flips(answer)
    result = Tco(**answer)
    question.save()
    return result
