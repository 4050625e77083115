"""The `cluster history` command."""

import datetime
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import PathLike
from llmsim._views.charts.saving import check_chart_file, draw_and_save, render_svg
from llmsim._workflows.cluster.record import Record, checked_name
from llmsim._workflows.cluster.score import scorecard_from

if TYPE_CHECKING:
    import altair
    import pandas

# A series that ended this long before its cluster's latest record is of hardware or a test that
# is gone, and would otherwise raise its alarm for ever.
_RETIRED_AFTER = datetime.timedelta(weeks=12)


@dataclass(frozen=True)
class Standing:
    """A provider's place. Equal scores share one."""

    rank: int
    provider: str
    score: float
    """The median of its clusters' latest scores."""
    clusters: int


@dataclass(frozen=True)
class Regression:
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
class History:
    """Recorded scorecards, and what they show."""

    database: str
    """A path, or a URL without its password."""
    ranking: tuple[Standing, ...]
    regressions: tuple[Regression, ...]
    records: tuple[Record, ...] = field(repr=False)
    """Oldest first."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each record, with a ratio for each axis and profile."""
        import pandas

        rows = [record_row(record) for record in self.records]
        ratios = [key for key in rows[0] if key.endswith("_ratio")]
        return pandas.DataFrame(rows).astype(dict.fromkeys(ratios, float))

    def plot(self, path: PathLike | None = None) -> "altair.ConcatChart":
        """The Altair chart of each cluster's score, axes and profiles over time.

        With a path that ends in `.svg`, `.png` or `.html`, it is also saved there.
        """
        from llmsim._workflows.cluster.chart import trend_chart

        return draw_and_save(lambda: trend_chart(self), path)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._workflows.cluster.report import history_report

        return to_html(history_report(self), chart_svg=render_svg(self.plot()))


def history(
    *,
    provider: str | None = None,
    cluster: str | None = None,
    db: PathLike | None = None,
    plot: PathLike | None = None,
) -> History:
    """Rank providers, chart trends, and find regressions beyond noise.

    It needs the extra `history`, and changes nothing in the database.

    Args:
        provider: Only this provider's records.
        cluster: Only the records of clusters with this name.
        db: A SQLite file or a PostgreSQL URL; if left out, `$LLMSIM_DB` or `llmsim-history.db`.
        plot: A file for the chart, ending in `.svg`, `.png` or `.html`.

    Raises:
        InputError: An argument or the database cannot be used, or no record matches.
    """
    from llmsim._workflows.cluster.database import locate

    database = locate(db)
    from llmsim._workflows.cluster import store

    if plot is not None:
        check_chart_file(plot)
    wanted = {"provider": provider, "cluster": cluster}
    labels = {key: checked_name(v, f"--{key}") for key, v in wanted.items() if v is not None}
    records = tuple(_record_from(row, database.name) for row in store.read(database, labels))
    if not records:  # A weekly job with a misspelt name must not pass for a healthy one.
        asked = "".join(f", {key} {name!r}" for key, name in labels.items()).replace(",", " of", 1)
        raise database.error(f"holds no record{asked}; `llmsim cluster record` adds one")
    clusters = by_cluster(records)
    falls = tuple(fall for each in clusters.values() for fall in _regressions(each))
    result = History(database.name, _ranking(clusters), falls, records)
    if plot is not None:
        result.plot(plot)
    return result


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


def _record_from(row: Mapping[str, Any], database: str) -> Record:
    try:
        card = scorecard_from(json.loads(row["scorecard"]))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{database}: the scorecard of record {row['id']} is damaged") from None
    return Record(row["provider"], row["cluster"], str(row["date"]), row["llmsim_version"], card)


def _ranking(clusters: Mapping[tuple[str, str], Sequence[Record]]) -> tuple[Standing, ...]:
    latest: dict[str, list[float]] = {}
    for (provider, _), records in clusters.items():
        latest.setdefault(provider, []).append(records[-1].scorecard.score)
    scores = {provider: _core.median(each) for provider, each in latest.items()}
    descending = sorted(scores.values(), reverse=True)
    return tuple(
        Standing(descending.index(score) + 1, provider, score, len(latest[provider]))
        for provider, score in sorted(scores.items(), key=lambda item: -item[1])
    )


def _regressions(records: Sequence[Record]) -> Iterator[Regression]:
    """Of one cluster. Stability is left out: a variation from a few runs is itself too noisy."""
    series: dict[tuple[str, int, str, object], list[tuple[Record, float]]] = {}
    for record in records:
        card = record.scorecard
        changes = frozenset(s for s in card.settings.items() if not s[0].startswith("costs."))
        for part in card.axes + card.profiles:
            if part.ratio is not None and part.name != "stability":
                key = (card.system, card.gpus, part.name, changes)
                series.setdefault(key, []).append((record, part.ratio))
    for (system, gpus, name, _), points in series.items():
        retired = day_of(records[-1]) - day_of(points[-1][0]) > _RETIRED_AFTER
        if not retired and (fall := _core.find_regression([ratio for _, ratio in points])):
            first = points[fall.pop("since")][0]
            yield Regression(first.provider, first.cluster, system, gpus, name, first.date, **fall)
