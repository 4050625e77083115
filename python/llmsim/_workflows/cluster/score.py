"""The `cluster score` command."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from llmsim import _core
from llmsim._base.files import check_destination, write_file
from llmsim._base.frames import to_frame
from llmsim._base.keywords import Count, PathLike, Settings
from llmsim._readers.cases import Cases
from llmsim._workflows.cluster.results import Results, gather, systems_in

if TYPE_CHECKING:
    import pandas

_Kind = TypeVar("_Kind", "PartScore", "Penalty", "Scorecard")
_SAVE = "--save-system"


@dataclass(frozen=True)
class PartScore:
    """An axis or a profile."""

    name: str
    weight: float
    """Those of the axes sum to 1, as do those of the profiles."""
    ratio: float | None
    """Measured over expected, or its inverse where less is better. None if it is missing."""
    score: float | None
    """100 times that, and at most 100."""
    readings: int


@dataclass(frozen=True)
class Penalty:
    """What the weak axis does to the cost of a million tokens in one profile."""

    profile: str
    factor: float
    healthy_usd_per_m_tokens: float | None
    """None when the system has no price."""
    actual_usd_per_m_tokens: float | None


@dataclass(frozen=True)
class Scorecard:
    """A cluster against a healthy one."""

    system: str
    gpus: int
    score: float
    """From 0 to 100: the mean of the two composites, or the only one."""
    grade: str
    axis_score: float | None
    """The weighted mean of the axes that were measured."""
    profile_score: float | None
    weak_axis: str | None
    variation: float | None
    """The coefficient of variation of repeated runs."""
    rejected_runs: int
    price_estimated: bool
    axes: tuple[PartScore, ...] = field(repr=False)
    profiles: tuple[PartScore, ...] = field(repr=False)
    penalties: tuple[Penalty, ...] = field(repr=False)
    warnings: tuple[str, ...] = field(repr=False)
    """What is rejected, figures above their ceiling, and results that score nothing."""
    settings: dict[str, str] = field(hash=False, repr=False)
    """The changes that `set` made."""
    shortfalls: dict[str, str] = field(hash=False, repr=False)
    """As `set`, they turn the system into the cluster as it is."""
    rejected_readings: int
    """Those that the hardware cannot give."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each axis and each profile."""
        return to_frame(map(vars, self.axes + self.profiles), PartScore)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._workflows.cluster.report import scorecard_report

        return to_html(scorecard_report(self), chart_svg="")


def score(
    files: "Cases | Iterable[Cases]",
    *,
    system: PathLike | None = None,
    gpus: Count | None = None,
    model: PathLike | None = None,
    weights: str | None = None,
    kv_cache: str | None = None,
    tp: Count | None = None,
    pp: Count | None = None,
    ep: Count | None = None,
    attention_dp: Count | None = None,
    dp: Count | None = None,
    engine: PathLike | None = None,
    as_of: str | None = None,
    set: Settings | None = None,
    threads: Count | None = None,
    save_system: PathLike | None = None,
) -> Scorecard:
    """Score a cluster's results from 0 to 100, and price its weak axis.

    The keywords that are not described here are those of `validate`.

    Args:
        files: YAML files of runs, tables, logs, benchmark results or pandas DataFrames.
        system: A catalogue name or a path; if left out, the one that the files name.
        gpus: The cluster's size; if left out, what the files say, or else one scale-up domain.
        save_system: A file for the system with the cluster's shortfalls, for `plan` and `frontier`.

    Raises:
        InputError: An argument or a file cannot be used, or nothing can be scored.
    """
    arguments = dict(locals())
    destination = None if save_system is None else check_destination(save_system, _SAVE)
    results = gather(arguments, "save_system")
    card = score_results(results)
    if destination is not None:
        _save_system(results, card, destination)
    return card


def score_results(results: Results) -> Scorecard:
    """The scorecard, with a warning for each file that names another system."""
    answer = _core.cluster_score(
        results.run_files, results.tables, results.keywords, results.settings
    )
    built_in = _core.system_names()  # A user's own system may extend any of them.
    others = [
        f"{name} names {system}, but is scored as {answer['system']}"
        for system, name in systems_in(results.tables).items()
        if system != answer["system"] and system in built_in and answer["system"] in built_in
    ]
    warnings = (*others, *answer["warnings"])
    return scorecard_from(answer | {"warnings": warnings, "settings": dict(results.settings)})


def scorecard_from(card: Mapping[str, Any]) -> Scorecard:
    """The scorecard that the core or a stored record describes."""
    nested = {
        "axes": tuple(_build(PartScore, part) for part in card["axes"]),
        "profiles": tuple(_build(PartScore, part) for part in card["profiles"]),
        "penalties": tuple(_build(Penalty, penalty) for penalty in card["penalties"]),
        "warnings": tuple(card["warnings"]),
    }
    return _build(Scorecard, {"rejected_readings": 0, **card, **nested})


def _build(kind: type[_Kind], values: Mapping[str, Any]) -> _Kind:
    """Skips any key that a later llmsim has added to a record."""
    return kind(**{key.name: values[key.name] for key in fields(kind)})


def _save_system(results: Results, card: Scorecard, path: Path) -> None:
    settings = [*results.settings, *card.shortfalls.items()]
    text = _core.extended_system(results.system, settings, str(path.parent))
    heading = "# From `llmsim cluster score`: the rates are those that the cluster delivers.\n"
    write_file(path, heading.encode() + text, _SAVE)
