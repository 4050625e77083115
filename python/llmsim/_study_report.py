"""What one reads of a study: published beside simulated, the sides, assumptions and notes."""

from collections.abc import Iterator

from llmsim._report import Block, Bullets, Table
from llmsim._side import assumptions_table, placed, shortfall, tok_s_per_gpu
from llmsim._study import Study, StudyRow
from llmsim._wording import figure, flagged


def study_report(study: Study) -> Iterator[Block]:
    """The blocks of the report."""
    rows = [(row.id, row.title, published(row), simulated(row), _gap(row)) for row in study.rows]
    yield Table(study.title, ("id", "claim", "published", "simulated", "gap"), "<~>>>", rows)
    if sides := [cells for row in study.rows for cells in _sides(row)]:
        yield Table(
            "The sides: each ratio is the first over the second",
            ("id", "scenario", "tok/s/GPU", "best layout"),
            "~~>~",
            sides,
        )
    if working := [f"{row.id}: {row.working}" for row in study.rows if row.working and not row.of]:
        yield Bullets("Working", working)
    if study.assumptions:
        yield assumptions_table(study.assumptions)
    if study.notes:
        yield Bullets("Notes", study.notes)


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


def _sides(row: StudyRow) -> Iterator[tuple[str, ...]]:
    for name, side in ((row.id, row.of), ("", row.over)):
        if side and side.point:
            yield name, side.title, figure(tok_s_per_gpu(side.point)), placed(side.point)
        elif side:
            yield name, side.title, "none", shortfall(side)


def _with_unit(number: str, row: StudyRow) -> str:
    return number + row.unit if row.unit in ("x", "") else f"{number} {row.unit}"


def _gap(row: StudyRow) -> str:
    if not row.published or row.simulated is None:
        return ""
    if row.published_is_limit:
        return "under" if row.simulated < row.published else "not under"
    return f"{row.simulated / row.published - 1:+.1%}"
