"""The `cluster record` command."""

import datetime
import json
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import Count, PathLike, Settings, as_text
from llmsim._base.wording import printable
from llmsim._readers.cases import Cases
from llmsim._workflows.cluster.results import Results, gather
from llmsim._workflows.cluster.score import Scorecard, score_results

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Record:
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

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._workflows.cluster.report import recorded_report

        return to_html(recorded_report(self), chart_svg="")


def record(
    files: "Cases | Iterable[Cases]",
    *,
    provider: str | None = None,
    cluster: str | None = None,
    date: datetime.date | str | None = None,
    db: PathLike | None = None,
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
) -> Recorded:
    """Score a cluster's results, and add the scorecard to a history.

    The keywords that are not described here are those of `score`. It needs the extra `history`.

    Args:
        provider: Who runs the cluster. This and the next two default to what a file of runs says.
        cluster: Its name at that provider.
        date: Of the results, as in `"2026-03-02"`; today if nothing gives one.
        db: A SQLite file or a PostgreSQL URL; if left out, `$LLMSIM_DB` or `llmsim-history.db`.

    Raises:
        InputError: An argument, a file or the database cannot be used.
    """
    arguments = dict(locals())
    from llmsim._workflows.cluster.database import locate

    database = locate(db)
    from llmsim._workflows.cluster import store

    results = gather(arguments, "provider", "cluster", "date", "db")
    provider, cluster = _name(results, "provider", provider), _name(results, "cluster", cluster)
    day = _day(results, date)
    card = score_results(results)
    row = {
        "provider": provider,
        "cluster": cluster,
        "date": day or datetime.date.today(),
        "system": printable(card.system),
        "gpus": card.gpus,
        "score": card.score,
        "grade": card.grade,
        "scorecard": json.dumps(card, default=vars, allow_nan=False),
        "llmsim_version": _core.__version__,
        "digest": results.digest(card.system, card.gpus),
    }
    earlier = store.add(database, row, any_date=day is None)
    stored = str(earlier or row["date"])
    return Recorded(provider, cluster, stored, _core.__version__, card, database.name, not earlier)


def checked_name(name: object, origin: str) -> str:
    """The name of a provider or a cluster, as both databases can hold it."""
    text = as_text(name).strip()
    unfit = any(unicodedata.category(char) in ("Cc", "Cs") for char in text)
    if unfit or not 0 < len(text) <= _LONGEST_NAME:
        raise InputError(
            f"{origin}: must be 1 to {_LONGEST_NAME} characters of UTF-8, none a control character"
        )
    return text


def _label(results: Results, key: str, given: object) -> tuple[str, str] | None:
    """A flag's text or else the files', with where it was written."""
    if given is not None:
        return as_text(given), f"--{key}"
    if key not in results.labels:
        return None
    text, origin = results.labels[key]
    return text, f"{origin}: {key}"


def _name(results: Results, key: str, given: str | None) -> str:
    label = _label(results, key, given)
    if label is None:
        raise InputError(f"cluster record needs --{key}, or '{key}' in a file of runs")
    return checked_name(*label)


def _day(results: Results, given: object) -> datetime.date | None:
    label = _label(results, "date", given)
    if label is None:
        return None
    text, origin = label
    try:
        day = datetime.datetime.fromisoformat(text.strip()).date()
    except ValueError:
        raise InputError(f"{origin}: {text!r} is no date; write it as in 2026-03-02") from None
    if (day - datetime.date.today()).days > 1:  # It may be tomorrow in another time zone.
        warnings.warn(f"{origin}: {day} is in the future, and will stay the latest", stacklevel=3)
    return day
