"""The `cluster history` command."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments
from llmsim._commands.asking import command
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._views.blocks import Block
from llmsim._workflows.cluster import records as held
from llmsim._workflows.cluster import report
from llmsim._workflows.cluster.record import checked_name
from llmsim._workflows.cluster.records import (
    Record,
    Regression,
    Standing,
    by_cluster,
    day_of,
    record_row,
)
from llmsim._workflows.cluster.score import scorecard_from

if TYPE_CHECKING:
    import altair

# A series that ended this long before its cluster's latest record is of hardware or a test that
# is gone, and would otherwise raise its alarm for ever.
_RETIRED_AFTER = datetime.timedelta(weeks=12)


class History(held.History, Result):
    _pictured = True

    def _report(self) -> Iterable[Block]:
        return report.history_report(self)

    def _rows(self) -> Rows:
        return map(record_row, self.records)

    def _chart(self) -> "altair.TopLevelMixin":
        from llmsim._workflows.cluster.chart import trend_chart

        return trend_chart(self)

    def _figures(self) -> Iterable[str]:
        return [key for key in record_row(self.records[0]) if key.endswith("_ratio")]

    def _alarms(self) -> Iterable[str]:
        return (f"regression: {each}" for each in self.regressions)


@command(signatures.history)
def history(arguments: Arguments) -> History:
    from llmsim._workflows.cluster.database import locate

    database = locate(arguments.own["db"])
    from llmsim._workflows.cluster import store

    labels = {
        key: checked_name(v, f"--{key}") for key, v in arguments.core.items() if v is not None
    }
    records = tuple(_record_from(row, database.name) for row in store.read(database, labels))
    if not records:  # A weekly job with a misspelt name must not pass for a healthy one.
        asked = "".join(f", {key} {name!r}" for key, name in labels.items()).replace(",", " of", 1)
        raise database.error(f"holds no record{asked}; `llmsim cluster record` adds one")
    clusters = by_cluster(records)
    falls = tuple(fall for each in clusters.values() for fall in _regressions(each))
    return History(database.name, _ranking(clusters), falls, records)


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
    scores = {provider: _core.quantile(each, 0.5) for provider, each in latest.items()}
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
