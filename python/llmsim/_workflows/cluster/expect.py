"""The `cluster expect` command."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.frames import to_frame
from llmsim._base.keywords import Count, PathLike, Settings, encode_keywords, encode_settings

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Expectation:
    """A figure that a healthy cluster should show."""

    metric: str
    """Its key in a file of runs, which ends in its unit."""
    part: str | None
    """The axis or the profile that it scores; None if it only informs."""
    expected: float | None
    """None when it cannot run, which `method` explains."""
    ceiling: float | None
    """The datasheet's or the wire's rate."""
    method: str


@dataclass(frozen=True)
class Expectations:
    """The figures of a healthy cluster."""

    system: str
    gpus: int
    rows: tuple[Expectation, ...] = field(repr=False)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each metric."""
        return to_frame(map(vars, self.rows), Expectation)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._workflows.cluster.report import expectations_report

        return to_html(expectations_report(self), chart_svg="")


def expect(
    system: PathLike, *, gpus: Count | None = None, set: Settings | None = None
) -> Expectations:
    """List what a healthy cluster should show on four axes and in four profiles.

    Args:
        system: A catalogue name or a path.
        gpus: The cluster's size; one scale-up domain if left out.
        set: Changes to the system, as in `{"system.scale_out.bandwidth": "25GB/s"}`.

    Raises:
        InputError: An argument or a file cannot be used.
    """
    answer = _core.cluster_expect(encode_keywords(locals()), encode_settings(set))
    rows = tuple(Expectation(**row) for row in answer["rows"])
    return Expectations(answer["system"], answer["gpus"], rows)
