"""The `cluster score` command."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from llmsim import _core
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import (
    Arguments,
)
from llmsim._commands.asking import ask, command
from llmsim._commands.result import Result, Rows
from llmsim._schema import cluster as records
from llmsim._schema import keywords as signatures
from llmsim._schema.cluster import PartScore, Penalty
from llmsim._views import charts
from llmsim._workflows.cluster import report
from llmsim._workflows.cluster.results import Results, gather, systems_in

if TYPE_CHECKING:
    import altair
    import pandas

    from llmsim._views.blocks import Block

_Kind = TypeVar("_Kind", "PartScore", "Penalty", "Scorecard")
_SAVE = "--save-system"


class Scorecard(records.Scorecard, Result):
    def to_pandas(self) -> pandas.DataFrame:
        """A row for each axis and each profile."""
        import pandas

        frame = pandas.DataFrame(map(vars, self.axes + self.profiles))
        return frame.astype({"ratio": float, "score": float})

    def _report(self) -> Iterable[Block]:
        return report.scorecard_report(self)

    def _rows(self) -> Rows:
        """The parts, then the composites and the whole."""
        blank = dict.fromkeys([*vars(self.axes[0]), "grade", "warnings"])
        yield from (blank | vars(part) for part in self.axes + self.profiles)
        yield blank | {"name": "axes", "score": self.axis_score}
        yield blank | {"name": "profiles", "score": self.profile_score}
        whole = {
            "name": "total",
            "score": self.score,
            "grade": self.grade,
            "warnings": self.warnings,
        }
        yield blank | whole

    def _chart(self) -> altair.TopLevelMixin:
        return charts.scorecard_chart(self)


@command(signatures.score)
def score(arguments: Arguments) -> Scorecard:
    save_system = arguments.own["save_system"]
    destination = None if save_system is None else check_destination(save_system, _SAVE)
    results = gather(arguments)
    card = score_results(results)
    if destination is not None:
        _save_system(results, card, destination)
    return card


def score_results(results: Results) -> Scorecard:
    """The scorecard, with a warning for each file that names another system."""
    inputs: dict[str, Any] = {"run_files": results.run_files, "tables": results.tables}
    card: Scorecard = ask("cluster score", results.keywords, results.settings, **inputs).result
    built_in = _core.system_names()  # A user's own system may extend any of them.
    others = [
        f"{name} names {system}, but is scored as {card.system}"
        for system, name in systems_in(results.tables).items()
        if system != card.system and system in built_in and card.system in built_in
    ]
    return replace(card, warnings=(*others, *card.warnings), settings=dict(results.settings))


def scorecard_from(card: Mapping[str, Any]) -> Scorecard:
    """The scorecard that a stored record describes."""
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
