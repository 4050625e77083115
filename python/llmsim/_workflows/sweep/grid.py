"""A sweep's arguments as a grid of cells."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from typing import TypeAlias

from llmsim._base.errors import InputError
from llmsim._base.keywords import PathLike, as_flag, as_text
from llmsim._base.wording import printable
from llmsim._commands.question import read_scenario
from llmsim._workflows.sweep.cell import COMMANDS, Cell, keywords_of, refusal

MOST_CELLS = 250_000
_MOST_PROBES = 2_000  # A second or two.

Vary: TypeAlias = Mapping[str, object] | Iterable[str] | str
"""A mapping from a path to its values, or texts of the form PATH=VALUE,VALUE."""
Axis: TypeAlias = tuple[str | None, ...]
"""Values as text. None leaves the keyword or the field as it is."""


@dataclass(frozen=True)
class Grid:
    """Every combination of the axes' values. The last axis changes fastest."""

    command: str
    scenario: str | None
    settings: tuple[str, ...]
    axes: dict[str, Axis]
    """By keyword or, with a dot, by the path of a field."""
    all_points: bool

    def __len__(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def __iter__(self) -> Iterator[Cell]:
        return map(self.cell, product(*self.axes.values()))

    def cell(self, values: Sequence[str | None]) -> Cell:
        """The cell with one value for each axis."""
        named = [("scenario", self.scenario), *zip(self.axes, values, strict=True)]
        given = {key: value for key, value in named if value is not None}
        keywords = {key: value for key, value in given.items() if "." not in key}
        changes = [f"{key}={value}" for key, value in given.items() if "." in key]
        return Cell(self.command, keywords, [*self.settings, *changes], self.all_points)

    def labels(self) -> list[Sequence[float | str | None]]:
        """Each axis as its column shows it: numbers if all its values are plain numbers."""
        return [_labels(axis) for axis in self.axes.values()]


def read_grid(
    command: str,
    keywords: Mapping[str, object],
    scenario: PathLike | None,
    vary: Vary | None,
    pairs: list[tuple[str, str]],
    all_points: bool,
) -> Grid:
    """The grid, once its keywords and its size have been checked."""
    if not isinstance(command, str) or command not in COMMANDS:
        raise InputError(f"--command: {command!r} must be one of {', '.join(COMMANDS)}")
    axes: dict[str, Axis] = {}
    for key, values in [*keywords.items(), *_varied(vary)]:
        if "." not in key:
            _check_keyword(key, command)
        if key in axes:
            raise InputError(f"--vary: {key} is given twice; put all its values in one place")
        if values is not None:
            axes[key] = _axis(key, values)
    base = None if scenario is None else as_text(scenario)
    if base is not None and "system" not in axes:
        # Each of a scenario's systems gets its own cells.
        systems = read_scenario({"scenario": base}, pairs).keywords.get("system")
        axes |= {"system": _axis("system", systems)} if systems else {}
    axes = {key: axes[key] for key in ("model", "system") if key in axes} | axes
    if (cells := math.prod(map(len, axes.values()))) > MOST_CELLS:
        sizes = " x ".join(f"{len(axis):,} of {key}" for key, axis in axes.items() if axis[1:])
        raise InputError(
            f"sweep: {sizes} make {cells:,} cells, and the most is {MOST_CELLS:,}; split the grid"
        )
    return Grid(command, base, tuple(map("=".join, pairs)), axes, bool(all_points))


def check_some_cell_is_valid(grid: Grid) -> None:
    """Raise the first cell's InputError if the input of every cell would be refused.

    A refusal that no one axis changes is taken to hold for the whole grid, so few cells are tried.
    """

    @cache
    def probe(values: Axis) -> str | None:
        return refusal(grid.cell(values)) if probe.cache_info().currsize < _MOST_PROBES else None

    def hopeless(axes: list[Axis]) -> bool:
        first = tuple(axis[0] for axis in axes)
        if (message := probe(first)) is None:
            return False
        for i, axis in enumerate(axes):
            if any(probe((*first[:i], value, *first[i + 1 :])) != message for value in axis):
                return all(hopeless([*axes[:i], (value,), *axes[i + 1 :]]) for value in axis)
        return True

    if hopeless(list(grid.axes.values())):
        raise InputError(probe(tuple(axis[0] for axis in grid.axes.values())))


def _check_keyword(key: str, command: str) -> None:
    if key in keywords_of(command):
        return
    from difflib import get_close_matches

    if others := [name for name in COMMANDS if key in keywords_of(name)]:
        hint = f"it is for --command {others[0]}"
    elif nearest := get_close_matches(key, keywords_of(command), n=1):
        hint = f"did you mean {as_flag(nearest[0])}?"
    else:
        hint = "see llmsim sweep --help"
    raise InputError(f"{as_flag(key)}: is no flag of a sweep of {command}; {hint}")


def _varied(vary: Vary | None) -> Iterator[tuple[str, object]]:
    if vary is None:
        return
    texts = [vary] if isinstance(vary, str) or not isinstance(vary, Iterable) else vary
    pairs = vary.items() if isinstance(vary, Mapping) else map(_split, map(str, texts))
    for path, values in pairs:
        key = str(path).strip().removeprefix("scenario.")
        yield key if "." in key else key.replace("-", "_"), values


def _split(text: str) -> tuple[str, list[str]]:
    path, _, rest = text.partition("=")
    values, start, depth = [], 0, 0
    for end, char in enumerate(rest):
        depth += (char in "[{") - (char in "]}")
        if char == "," and depth == 0:  # One inside a YAML list or map belongs to its value.
            values.append(rest[start:end].strip())
            start = end + 1
    values.append(rest[start:].strip())
    if not path.strip() or not all(values):
        raise InputError(
            f"--vary: {text!r} is not PATH=VALUE,VALUE; "
            "write it as in gpu.hbm_bandwidth=4.8TB/s,9.6TB/s"
        )
    return path, values


def _axis(key: str, values: object) -> Axis:
    name = f"--vary {key}" if "." in key else as_flag(key)
    if hasattr(values, "itertuples"):
        raise InputError(f"{name}: a sweep takes values or files, and no data frame")
    if isinstance(values, str | bytes | os.PathLike | Mapping) or not isinstance(values, Iterable):
        return (as_text(values),)
    axis = tuple(None if each is None else as_text(each) for each in islice(values, MOST_CELLS + 1))
    if not 0 < len(axis) <= MOST_CELLS:
        raise InputError(f"{name}: must have 1 to {MOST_CELLS:,} values")
    # A set's order changes from run to run, and a journal knows a cell by its place.
    return tuple(sorted(axis, key=str)) if isinstance(values, set | frozenset) else axis


def _labels(axis: Axis) -> Sequence[float | str | None]:
    for pattern, kind in ((r"-?\d{1,18}", int), (r"-?\d{1,18}(\.\d+)?(e[-+]?\d\d?)?", float)):
        if all(value is None or re.fullmatch(pattern, value) for value in axis):
            return [None if value is None else kind(value) for value in axis]
    return [None if value is None else printable(value) for value in axis]
