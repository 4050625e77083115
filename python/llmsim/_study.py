"""The `study` command."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._keywords import PathLike, Settings, as_text, encode_settings

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class StudyRow:
    """A published figure beside the simulated one."""

    id: str
    title: str
    unit: str
    """`x` for a ratio."""
    published: float | None
    simulated: float | None
    """None when there is no answer, which `working` explains."""
    working: str
    """The figures from which `simulated` follows."""


@dataclass(frozen=True)
class Study:
    """A set of published claims, simulated."""

    name: str
    title: str
    rows: tuple[StudyRow, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each claim. A missing figure is NaN."""
        import pandas

        may_be_missing = [key.name for key in fields(StudyRow) if key.type == float | None]
        frame = pandas.DataFrame(map(vars, self.rows), columns=study_columns())
        return frame.astype(dict.fromkeys(may_be_missing, float))

    def _repr_html_(self) -> str:
        from llmsim._report import to_html
        from llmsim._study_report import study_report

        return to_html(study_report(self), chart_svg="")


def study_columns() -> list[str]:
    """The header of the CSV."""
    return [key.name for key in fields(StudyRow)]


def study(name: PathLike, *, set: Settings | None = None) -> Study:
    """Simulate a set of published claims, and show each beside its published figure.

    Args:
        name: One of `study_names()`, or the path of a study file.
        set: Changes to every side: to a field, as in `{"gpu.hbm_bandwidth": "9.6 TB/s"}`, or to a
            keyword of its scenario, as in `{"scenario.recompute": "full"}`.

    Raises:
        InputError: An argument or a file cannot be used.
    """
    answer = _core.study(as_text(name), encode_settings(set))
    answer["rows"] = tuple(StudyRow(**row) for row in answer["rows"])
    return Study(**answer)
