"""What people read of a cluster: what to expect, its scorecard, and its history."""

from collections.abc import Iterator, Sequence

from llmsim._base import wording
from llmsim._base.wording import counted, dollars, figure
from llmsim._schema.cluster import Expectations, PartScore, Scorecard
from llmsim._views.blocks import Block, Bullets, Scatter, Table
from llmsim._workflows.cluster.records import History, Record, Recorded, by_cluster, day_of

_MOST_WARNINGS = 12
_MOST_TRENDS = 8  # The terminal's chart has no more markers.


def expectations_report(expectations: Expectations) -> Iterator[Block]:
    """The figures, then how to measure each."""
    rows = [
        (row.part or "", row.metric, figure(row.expected) or "cannot run", figure(row.ceiling))
        for row in expectations.rows
    ]
    yield Table(
        f"A healthy cluster of {expectations.gpus:,} x {expectations.system}",
        ("scores", "metric", "expected", "ceiling"),
        "<<>>",
        rows,
        "A ceiling is the best that the datasheet or the wire allows. The metrics are the keys of "
        "the YAML of runs that `llmsim cluster score` reads.",
    )
    yield Table("What to run", ("", ""), "<~", [(r.metric, r.method) for r in expectations.rows])


def scorecard_report(card: Scorecard) -> Iterator[Block]:
    """The verdict, the parts behind it, and what the weak axis costs."""
    parts = card.axes + card.profiles
    counts = {"run": card.rejected_runs, "impossible reading": card.rejected_readings}
    rejected = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    yield (
        f"{card.gpus:,} x {card.system} scores {card.score:.1f} of 100, grade {card.grade}, on "
        f"{_measured(card)} of the {len(parts)} axes and profiles."
        + (f" Rejected: {rejected}." if rejected else "")
    )
    yield _parts_table("Axes", card.axes, card.axis_score, card.variation)
    yield _parts_table("Profiles", card.profiles, card.profile_score, None)
    yield from _weak_axis(card)
    if card.warnings:
        more = len(card.warnings) - _MOST_WARNINGS
        rest = [f"and {more:,} more, which --format json lists"] if more > 0 else []
        yield Bullets("Flags", [*card.warnings[:_MOST_WARNINGS], *rest])


def _measured(card: Scorecard) -> int:
    return sum(part.score is not None for part in card.axes + card.profiles)


def _points(score: float | None) -> str:
    return "missing" if score is None else f"{score:.1f}"


def _parts_table(
    title: str, parts: Sequence[PartScore], composite: float | None, variation: float | None
) -> Table:
    def row(part: PartScore) -> tuple[str, ...]:
        ratio = "" if part.ratio is None else f"{part.ratio:.0%}"
        basis = counted(part.readings, "reading") if part.readings else ""
        if part.name == "stability":
            ratio = ""
            basis = "" if variation is None else f"runs vary by {variation:.1%}"
        return (part.name, f"{part.weight:.0%}", ratio, _points(part.score), basis)

    rows = [*map(row, parts), ("composite", "", "", _points(composite), "")]
    return Table(title, ("", "weight", "of expected", "score", "from"), "<>>><", rows)


def _weak_axis(card: Scorecard) -> Iterator[Block]:
    if card.weak_axis is None:
        if card.axis_score is not None:
            yield "No measured axis falls clearly short."
        return
    if not card.penalties:
        why = "the model has no term for it" if card.weak_axis == "stability" else "no profile fits"
        yield f"The weak axis is {card.weak_axis}. It is not priced, since {why}."
        return
    rows = [
        (
            each.profile,
            dollars(each.healthy_usd_per_m_tokens) or "no price",
            dollars(each.actual_usd_per_m_tokens) or "no price",
            f"{each.factor - 1:+.1%}",
        )
        for each in card.penalties
    ]
    title = f"The weak axis is {card.weak_axis}. Its effect on the cost of a million tokens"
    yield Table(
        wording.priced_name(title, card.price_estimated),
        ("profile", "healthy", "this cluster", "change"),
        "<>>>",
        rows,
    )


def recorded_report(recorded: Recorded) -> Iterator[Block]:
    """The scorecard, and whether it was new."""
    yield from scorecard_report(recorded.scorecard)
    label = f"{recorded.provider} / {recorded.cluster} on {recorded.date}"
    if recorded.added:
        yield f"Recorded {label} in {recorded.database}."
    else:
        yield f"Nothing was added: {recorded.database} already holds these results for {label}."


def history_report(history: History) -> Iterator[Block]:
    """The ranking, each cluster's latest record, the trends and the regressions."""
    ranking = [
        (str(s.rank), s.provider, _points(s.score), str(s.clusters)) for s in history.ranking
    ]
    note = "A provider's score is the median of its clusters' latest scores."
    yield Table("Providers", ("rank", "provider", "score", "clusters"), ">~>>", ranking, note)

    clusters = by_cluster(history.records)
    order = sorted(clusters.values(), key=lambda records: -records[-1].scorecard.score)
    yield Table(
        "Latest records",
        ("cluster", "GPUs", "date", "score", "grade", "parts", "weak axis", "records"),
        "~~<><><>",
        [_latest_row(records) for records in order],
        "Parts are the axes and profiles that were measured; scores of unlike parts compare badly.",
    )
    first, last = history.records[0], history.records[-1]
    if first.date != last.date and len(clusters) <= _MOST_TRENDS:
        series = {
            " / ".join(names): [((day_of(r) - day_of(first)).days, r.scorecard.score) for r in each]
            for names, each in clusters.items()
        }
        yield Scatter(f"days since {first.date}", "Score", series)
    if history.regressions:
        yield Bullets("Regressions", [str(each) for each in history.regressions])
    else:
        yield "No regression beyond noise. The test needs four records of a cluster."


def _latest_row(records: Sequence[Record]) -> tuple[str, ...]:
    latest, card = records[-1], records[-1].scorecard
    return (
        f"{latest.provider} / {latest.cluster}",
        f"{card.gpus:,} x {card.system}",
        latest.date,
        _points(card.score),
        card.grade,
        f"{_measured(card)}/{len(card.axes + card.profiles)}",
        card.weak_axis or "",
        f"{len(records):,}",
    )
