"""What the program needs to know of a command."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from llmsim.cli.flags import Flag
from llmsim.cli.progress import progress_bar

if TYPE_CHECKING:
    from llmsim._views.blocks import Block


class Family(NamedTuple):
    """Commands that share their first word."""

    name: str
    summary: str


class Command(NamedTuple):
    """A function of the library as a command.

    Its name, its summary and its flags come from the function's name, docstring and keywords. The
    function returns a dataclass, whose public fields are the keys of `--format json`.
    """

    function: Callable[..., Any]
    examples: tuple[str, ...]
    rows: Callable[[Any], Iterable[Mapping[str, Any]]]
    """The result for `--format csv`."""
    report: Callable[[Any], Iterable[Block]]
    """The result for `--format table`."""
    flags: Mapping[str, Flag]
    """By keyword: those that flags.py lacks, or that mean something else here."""
    shows_progress: bool = False
    """Whether the function takes a `progress` callback."""
    default_format: str = "table"
    columns: Callable[[Any], Iterable[str]] | None = None
    """The header of `--format csv`, for a result that may have no rows."""
    document: Callable[[Any], str] | None = None
    """Text that `--format table` writes to standard output, moving the report to standard error."""
    family: Family | None = None
    alarms: Callable[[Any], Iterable[str]] | None = None
    """Lines for standard error, after the result. Any of them makes the exit status 1."""

    @property
    def name(self) -> str:
        """Its one or two words."""
        return f"{self.family.name if self.family else ''} {self.function.__name__}".lstrip()

    def run(self, keywords: Mapping[str, Any]) -> Any:
        """Call the function."""
        if not self.shows_progress:
            return self.function(**keywords)
        with progress_bar(self.name) as progress:
            return self.function(**keywords, progress=progress)

    def draw(self, result: Any, path: str) -> None:
        """Save the result's chart, as the function's keyword `plot` would."""
        if "progress" not in inspect.signature(result.plot).parameters:
            result.plot(path)
            return
        with progress_bar("chart") as progress:
            result.plot(path, progress=progress)
