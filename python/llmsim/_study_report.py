"""What one reads of a study: published beside simulated, then the working and the notes."""

from collections.abc import Iterator

from llmsim._report import Block, Bullets, Table
from llmsim._study import Study, StudyRow
from llmsim._wording import figure


def study_report(study: Study) -> Iterator[Block]:
    """The blocks of the report."""
    rows = [
        (
            row.id,
            row.title,
            "" if row.published is None else _with_unit(f"{row.published:,.10g}", row),
            "no answer" if row.simulated is None else _with_unit(figure(row.simulated), row),
            _gap(row),
        )
        for row in study.rows
    ]
    yield Table(study.title, ("id", "claim", "published", "simulated", "gap"), "~~>>>", rows)
    if working := [f"{row.id}: {row.working}" for row in study.rows if row.working]:
        yield Bullets("Working", working)
    if study.notes:
        yield Bullets("Notes", study.notes)


def _with_unit(number: str, row: StudyRow) -> str:
    return number + row.unit if row.unit in ("x", "") else f"{number} {row.unit}"


def _gap(row: StudyRow) -> str:
    if not row.published or row.simulated is None:
        return ""
    return f"{row.simulated / row.published - 1:+.1%}"
