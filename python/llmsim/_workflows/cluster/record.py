"""The `cluster record` command."""

import datetime
import json
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import Arguments, as_text
from llmsim._base.wording import printable
from llmsim._commands.asking import command
from llmsim._commands.result import Result, Rows
from llmsim._schema import keywords as signatures
from llmsim._views import charts
from llmsim._views.blocks import Block
from llmsim._workflows.cluster import records, report
from llmsim._workflows.cluster.results import Results, gather
from llmsim._workflows.cluster.score import score_results

if TYPE_CHECKING:
    import altair

_LONGEST_NAME = 200


class Recorded(records.Recorded, Result):
    def _report(self) -> Iterable[Block]:
        return report.recorded_report(self)

    def _rows(self) -> Rows:
        return [records.record_row(self) | {"added": self.added}]

    def _chart(self) -> "altair.TopLevelMixin":
        return charts.scorecard_chart(self.scorecard)


@command(signatures.record)
def record(arguments: Arguments) -> Recorded:
    own = arguments.own
    from llmsim._workflows.cluster.database import locate

    database = locate(own["db"])
    from llmsim._workflows.cluster import store

    results = gather(arguments)
    provider, cluster = (_name(results, key, own[key]) for key in ("provider", "cluster"))
    day = _day(results, own["date"])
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
        warn(f"{origin}: {day} is in the future, and will stay the latest")
    return day
