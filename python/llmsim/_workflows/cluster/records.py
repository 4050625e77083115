"""What a history holds."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from llmsim._base import records
from llmsim._schema.cluster import Scorecard


@dataclass(frozen=True)
class Record(records.Record):
    """A scorecard in a history."""

    provider: str
    cluster: str
    date: str
    """As in `2026-03-02`."""
    llmsim_version: str
    """That which scored it."""
    scorecard: Scorecard


@dataclass(frozen=True)
class Recorded(Record):
    """A record, and what became of it."""

    database: str
    """A path, or a URL without its password."""
    added: bool
    """False if the history already held these results."""


@dataclass(frozen=True)
class Standing(records.Record):
    """A provider's place. Equal scores share one."""

    rank: int
    provider: str
    score: float
    """The median of its clusters' latest scores."""
    clusters: int


@dataclass(frozen=True)
class Regression(records.Record):
    """A fall in one axis or profile of a cluster, beyond what noise explains."""

    provider: str
    cluster: str
    system: str
    gpus: int
    part: str
    since: str
    """The date of the first record after the fall."""
    drop: float
    """As a share of the level before."""
    noise: float
    """The coefficient of variation that the test allowed for."""

    def __str__(self) -> str:
        return (
            f"{self.provider} / {self.cluster} ({self.gpus} x {self.system}): {self.part} is down "
            f"{self.drop:.0%} since {self.since}, against noise of {self.noise:.1%}"
        )


@dataclass(frozen=True)
class History(records.Record):
    """Recorded scorecards, and what they show."""

    database: str
    """A path, or a URL without its password."""
    ranking: tuple[Standing, ...]
    regressions: tuple[Regression, ...]
    records: tuple[Record, ...] = field(repr=False)
    """Oldest first."""


def by_cluster(records: Sequence[Record]) -> dict[tuple[str, str], list[Record]]:
    """The records of each provider and cluster, in their order."""
    clusters: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        clusters.setdefault((record.provider, record.cluster), []).append(record)
    return dict(sorted(clusters.items()))


def record_row(record: Record) -> dict[str, Any]:
    """A record as a row of a table."""
    card = record.scorecard
    keys = ("system", "gpus", "score", "grade", "axis_score", "profile_score", "weak_axis")
    return (
        {key: getattr(record, key) for key in ("provider", "cluster", "date", "llmsim_version")}
        | {key: getattr(card, key) for key in keys}
        | {f"{part.name.lower()}_ratio": part.ratio for part in card.axes + card.profiles}
    )


def day_of(record: Record) -> datetime.date:
    """Its date, for arithmetic."""
    return datetime.date.fromisoformat(record.date)
