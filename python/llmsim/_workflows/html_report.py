"""The `report` command."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, write_file
from llmsim._base.keywords import PathLike, Settings, as_text, encode_settings, with_ignored_keys
from llmsim._views.blocks import Verbatim
from llmsim._workflows.study import Study, study


@dataclass(frozen=True)
class Report:
    """A page that was written."""

    output: str
    title: str
    command: str
    """For a POSIX shell. It writes the page again."""


def report(
    source: PathLike,
    other: PathLike | None = None,
    *,
    output: PathLike,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Report:
    """Write a scenario, a comparison or a study as one HTML page that works offline.

    Args:
        source: One of `scenario_names()` or `study_names()`, or the path of either kind of file.
        other: A second scenario, which is compared with `source` as the baseline.
        output: The file to write, ending in `.html`.
        set: Changes to every scenario: to a field, or with `scenario.` to a keyword.
        progress: Told the share of a comparison's searches that is done. If it raises, they stop.

    Raises:
        InputError: An argument or a file cannot be used.
        InfeasibleError: A scenario has no feasible point. A study's page says so instead.
    """
    set = with_ignored_keys(set, ignore_key)
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--output: '{output}' must end in .html")
    destination = check_destination(output, "--output")
    settings = tuple(map("=".join, encode_settings(set)))
    sources = [as_text(each) for each in (source, other) if each is not None]

    from llmsim._views.page import page_html
    from llmsim._workflows.page_contents import (
        comparison_contents,
        scenario_contents,
        study_contents,
    )

    if other is not None:
        contents = comparison_contents(sources[0], sources[1], settings, progress)
    elif found := _study_in(sources[0], settings):
        contents = study_contents(found, progress)
    else:
        contents = scenario_contents(sources[0], settings)
    command = _command(sources, as_text(output), settings)
    again = Verbatim("Run this in the same folder, with the same files", command)
    html = page_html(contents.title, contents.sections | {"Reproduce": [again]})
    write_file(destination, html.encode(errors="replace"), "--output")
    return Report(as_text(output), contents.title, command)


def _study_in(source: str, settings: tuple[str, ...]) -> Study | None:
    """None for a scenario. A file does not say which it is, so each reader is tried."""
    if source in _core.study_names() and not Path(source).is_file():
        return study(source, set=settings)
    try:
        _core.scenario({"scenario": source}, [])
    except InputError as as_scenario:
        try:
            return study(source, set=settings)
        except InputError as as_study:
            if str(as_study) == str(as_scenario):
                raise
            raise InputError(f"as a scenario, {as_scenario}; as a study, {as_study}") from None
    return None


def _command(sources: list[str], output: str, settings: tuple[str, ...]) -> str:
    def path(name: str) -> str:
        return f"./{name}" if name.startswith("-") else name

    changes = (word for setting in settings for word in ("--set", setting))
    return shlex.join(["llmsim", "report", *map(path, sources), "--output", path(output), *changes])
