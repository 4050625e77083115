"""What one reads of a study: its ladder, its claims, their sides, assumptions and notes."""

from collections.abc import Iterator, Sequence

from llmsim._base.wording import SOFTWARE_CAUSES, dollars, figure, flagged, times
from llmsim._schema.point import Point
from llmsim._schema.studies import Side, Study, StudyRow
from llmsim._views.blocks import Block, Bullets, Table
from llmsim._views.side import (
    assumptions_table,
    claims,
    placed,
    shortfall,
    sides_note,
    tok_s_per_gpu,
)

_WAYS = (
    "As projected is under shares of the datasheet, with no software overheads. Measured software "
    "is a simulation too, with constants that were fitted to measured runs."
)
_INPUTS = {"workload": "batch or workload (input)", "samples": "samples to converge (input)"}


def study_report(study: Study) -> Iterator[Block]:
    """The blocks of the report."""
    yield from result_blocks(study)
    yield from detail_blocks(study)
    if study.assumptions:
        yield assumptions_table(study.assumptions)
    if study.notes:
        yield Bullets("Notes", study.notes)


def result_blocks(study: Study) -> Iterator[Table | Bullets | str]:
    """The ladder and the causes of its distances, the other claims, and the tables."""
    if study.ladder:
        yield ladder_table(study)
    if distances := distance_table(study):
        yield distances
    if others := other_claims(study):
        title = "The other claims" if study.ladder else study.title
        yield claims_table(title, others, "" if study.ladder else _note(study))
        if causes := [f"{rows[0].id}: {rows[0].cause}" for rows in others if rows[0].cause]:
            yield Bullets("Likely causes", causes)
        if factors := factors_table(study):
            yield factors
    elif not study.ladder:
        yield f"{study.title}. {_note(study)}".strip()
    yield from side_tables(study)


def detail_blocks(study: Study) -> Iterator[Block]:
    """The figures behind the claims."""
    if sides := sides_table(study):
        yield sides
    if working := [f"{row.id}: {row.working}" for row in study.rows if row.working and not row.of]:
        yield Bullets("Working", working)


def other_claims(study: Study) -> list[list[StudyRow]]:
    """Those that are neither a rung nor in a table."""
    return [
        rows
        for claim, rows in claims(study).items()
        if claim not in study.ladder and not rows[0].table
    ]


def ways(study: Study) -> tuple[str, ...]:
    """A name for each row that a compared claim has."""
    two = any(row.projected for row in study.rows)
    return ("as projected", "measured software") if two else ("simulated",)


def ladder_table(study: Study) -> Table:
    """Each rung in each way, with its cause."""
    rungs = [claims(study)[claim] for claim in study.ladder]
    names = [way.replace(" ", "\n") for way in ways(study)]
    return Table(
        study.title,
        ("case", "published", *names, "cause"),
        "~>" + ">" * len(names) + "~",
        [
            (rows[0].title, published(rows[0]), *map(simulated, rows), rows[0].cause)
            for rows in rungs
        ],
        _note(study),
    )


def distance_table(study: Study) -> Table | None:
    """For each rung, its projected ratio over its measured one, by cause."""
    rungs = [rows for rows in claims(study).values() if rows[0].distance]
    if not rungs:
        return None
    factors = [{each.cause: each.factor for each in rows[0].distance} for rows in rungs]
    cells = [
        (cause.replace("_", " "), *(times(each[cause]) for each in factors), meaning)
        for cause, meaning in SOFTWARE_CAUSES.items()
    ]
    wholes = (times((first.simulated or 0) / (second.simulated or 1)) for first, second in rungs)
    return Table(
        "Why the projected ratio differs from the measured one",
        ("cause", *(rows[0].id.replace("-", "-\n", 1) for rows in rungs), "what it is"),
        "<" + ">" * len(rungs) + "~",
        [*cells, ("their product", *wholes, "projected over measured")],
        "Above 1x, a cause slows the first side more than the second.",
    )


def factors_table(study: Study) -> Table | None:
    """Each speed-up that is split, by cause."""
    split = [row for row in study.rows if row.factors]
    if not split:
        return None
    causes = dict.fromkeys(cause for row in split for cause in row.factors)
    cells = [
        (
            _INPUTS.get(cause, cause.replace("_", " ")),
            *(times(row.factors[cause]) if cause in row.factors else "" for row in split),
        )
        for cause in sorted(causes, key=lambda cause: (cause == "samples", cause in _INPUTS))
    ]
    return Table(
        "Where each speed-up comes from",
        ("cause", *(row.title.partition(",")[0] for row in split)),
        "<" + ">" * len(split),
        [*cells, ("their product", *map(simulated, split))],
        "Samples include the logs' evaluation time and scaling factor. The rest are the Shapley "
        "factors of `llmsim compare`, and an empty cell is a cause that changes nothing.",
    )


def claims_table(title: str, listed: Sequence[Sequence[StudyRow]], note: str) -> Table:
    """The gap is that of the first figure, which is the projected one if there are two."""
    two = any(len(rows) > 1 for rows in listed)
    cells = [
        (
            *(rows[0].id, rows[0].title, published(rows[0]), simulated(rows[0]), _gap(rows[0])),
            *([simulated(rows[1]) if len(rows) > 1 else ""] if two else []),
        )
        for rows in listed
    ]
    figures = ("as\nprojected", "gap", "measured\nsoftware") if two else ("simulated", "gap")
    return Table(
        title, ("id", "claim", "published", *figures), "<~>" + ">" * len(figures), cells, note
    )


def sides_table(study: Study) -> Table | None:
    """Each side of the claims once, in each way."""
    cells: dict[tuple[str, ...], None] = {}
    for rows in claims(study).values():
        for sides in ([row.of for row in rows], [row.over for row in rows]):
            if sides[0] and not rows[0].table:
                cells[sides[0].title, *(cell for side in sides for cell in _best(side))] = None
    if not cells:
        return None
    headers = [header for way in ways(study) for header in ("tok/s\n/GPU", f"layout, {way}")]
    return Table(
        "The sides",
        ("scenario", *headers),
        "~" + ">~" * len(ways(study)),
        list(cells),
        sides_note(side for row in study.rows for side in (row.of, row.over) if side),
    )


def side_tables(study: Study) -> Iterator[Table]:
    """Each table of the study, in each way: its sides by speed, cost and profit."""
    tables: dict[tuple[str, bool], list[StudyRow]] = {}
    for row in study.rows:
        if row.table:
            tables.setdefault((row.table, row.projected), []).append(row)
    for (title, projected), rows in tables.items():
        way = f", {ways(study)[not projected]}" if len(ways(study)) > 1 else ""
        pairs = list(zip(rows[::2], rows[1::2], strict=True))  # Per GPU, then per dollar.
        money = [_money(speed.of) for speed, _ in pairs]
        names = list(dict.fromkeys(name for each in money for name in each))
        cells = [
            (*_against_first(speed, value), *(own.get(name, "") for name in names))
            for (speed, value), own in zip(pairs, money, strict=True)
        ]
        headers = ("", "tok/s\n/GPU", f"over\n{rows[0].title}", "per\ndollar", *names)
        marked = any(row.of and row.of.price_estimated for row in rows)
        note = "* has an estimated price." if marked else ""
        yield Table(title + way, headers, "~" + ">" * (len(headers) - 1), cells, note)


def published(row: StudyRow) -> str:
    """As in `30x` and `under 8x`. Empty if nothing was published."""
    if row.published is None:
        return ""
    return ("under " if row.published_is_limit else "") + _with_unit(f"{row.published:,.10g}", row)


def simulated(row: StudyRow) -> str:
    """As in `11.2x`, marked if it rests on an estimated price."""
    if row.simulated is None:
        return "no answer"
    estimated = any(side.price_estimated for side in (row.of, row.over) if side)
    return flagged(_with_unit(figure(row.simulated), row), estimated and row.per == "dollar")


def _note(study: Study) -> str:
    return _WAYS if len(ways(study)) > 1 else ""


def _best(side: Side | None) -> tuple[str, str]:
    if side is None or side.point is None:
        return "none", shortfall(side) if side else ""
    return figure(tok_s_per_gpu(side.point)), placed(side.point)


def _against_first(speed: StudyRow, value: StudyRow) -> tuple[str, ...]:
    name = speed.title + ("*" if speed.of and speed.of.price_estimated else "")
    ratios = ("" if row.simulated is None else times(row.simulated) for row in (speed, value))
    return name, _best(speed.of)[0], *ratios


def _money(side: Side | None) -> dict[str, str]:
    point = side.point if side else None
    if not isinstance(point, Point):
        return {}
    cells = {"cost/M\noutput": dollars(point.usd_per_m_output_tokens)}
    if point.profit_usd_per_gpu_hour is not None:
        cells["revenue\n/GPU-hour"] = dollars(point.revenue_usd_per_gpu_hour)
        cells["cost\n/GPU-hour"] = dollars(point.cost_usd_per_gpu_hour)
        cells["profit\n/GPU-hour"] = dollars(point.profit_usd_per_gpu_hour)
        cells["payback,\ndays"] = figure(point.payback_days)
    return cells


def _with_unit(number: str, row: StudyRow) -> str:
    return number + row.unit if row.unit in ("x", "") else f"{number} {row.unit}"


def _gap(row: StudyRow) -> str:
    if not row.published or row.simulated is None:
        return ""
    if row.published_is_limit:
        return "under" if row.simulated < row.published else "not under"
    return f"{row.simulated / row.published - 1:+.1%}"
