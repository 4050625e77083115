"""The `calibrate` command."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, make_folder, write_file
from llmsim._base.keywords import (
    Count,
    PathLike,
    Settings,
    encode_keywords,
    encode_settings,
    with_ignored_keys,
)
from llmsim._commands.predict import warn_of_rows, wrap_predictions
from llmsim._commands.validate import ErrorSummary, require_comparison, wrap_errors
from llmsim._readers.cases import Cases, as_list, read_cases

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class EngineFile:
    """An engine file, for `--engine`."""

    name: str
    """As in `vllm-calibrated.yaml`."""
    text: str = field(repr=False)
    path: str | None
    """Where it was saved."""


@dataclass(frozen=True)
class MovedConstant:
    """A constant that a calibration moved. The values are written with their unit."""

    engine: str
    constant: str
    """As in `serving.step_overhead`."""
    scope: str
    """The architecture and format for which it holds."""
    before: str
    after: str


@dataclass(frozen=True)
class Calibration:
    """The result of a fit."""

    cases: int
    """Rows of all the tables."""
    answered: int
    files: tuple[EngineFile, ...]
    """One for each engine in the rows."""
    moved: tuple[MovedConstant, ...]
    before: tuple[ErrorSummary, ...] = field(repr=False)
    after: tuple[ErrorSummary, ...] = field(repr=False)
    """On the rows that were fitted, so it flatters."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each constant that moved."""
        import pandas

        columns = [key.name for key in fields(MovedConstant)]
        return pandas.DataFrame(map(vars, self.moved), columns=columns)


def calibrate(
    files: "Cases | Iterable[Cases]",
    *,
    from_scratch: bool = False,
    model: PathLike | None = None,
    system: PathLike | None = None,
    weights: str | None = None,
    kv_cache: str | None = None,
    tp: Count | None = None,
    pp: Count | None = None,
    ep: Count | None = None,
    attention_dp: Count | None = None,
    dp: Count | None = None,
    engine: PathLike | None = None,
    as_of: str | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    threads: Count | None = None,
    output: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Calibration:
    """Fit an engine file to measurements, moving the few constants that they determine.

    The keywords that are not described here are those of `predict`.

    Args:
        files: CSV files, benchmark tools' result files or pandas DataFrames; one or several.
        from_scratch: Fit every constant and interval anew, which gives the catalogue's own file.
        output: The engine file to write, or a folder for one file an engine.

    Raises:
        InputError: An argument or a file cannot be used, or no row has a measurement.
    """
    set = with_ignored_keys(set, ignore_key)
    keywords = encode_keywords(locals(), "files", "from_scratch", "output", "progress")
    sources = as_list(files)
    if not sources:
        raise InputError("calibrate needs FILE")
    if output is not None and not Path(output).is_dir():
        check_destination(output, "--output")
    tables = read_cases(sources, keywords)

    answer = _core.calibrate(tables, keywords, encode_settings(set), bool(from_scratch), progress)
    predictions = wrap_predictions(answer["predictions"])
    require_comparison(predictions)
    warn_of_rows(predictions)
    names = _distinct(file["name"] for file in answer["files"])
    texts = {name: file["text"] for name, file in zip(names, answer["files"], strict=True)}
    unsaved = [EngineFile(name, text, None) for name, text in texts.items()]
    return Calibration(
        cases=len(predictions),
        answered=sum(row.error is None for row in predictions),
        files=tuple(unsaved if output is None else _save(texts, output)),
        moved=tuple(MovedConstant(**each) for each in answer["moved"]),
        before=wrap_errors(answer["before"]),
        after=wrap_errors(answer["after"]),
    )


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """Two engine files that extend one engine would get one name."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else name.replace(".yaml", f"-{seen[name]}.yaml")


def _save(texts: dict[str, str], output: PathLike) -> list[EngineFile]:
    """Write each text, with the path that it extends taken from its own folder."""
    path = Path(output)
    if path.is_dir() or os.fspath(output).endswith(os.sep) or (len(texts) > 1 and not path.suffix):
        paths = {name: make_folder(path, "--output") / name for name in texts}
    elif len(texts) == 1:
        paths = dict.fromkeys(texts, path)
    else:
        raise InputError(
            f"--output: the rows have {len(texts)} engines, and each gets a file; "
            "name a folder, or fit them all as one --engine"
        )

    for path in paths.values():
        check_destination(path, "--output")
    files = []
    for name, path in paths.items():
        content = _core.engine_text_in(texts[name], str(path.parent))
        write_file(path, content, "--output")
        files.append(EngineFile(name, content.decode(errors="replace"), str(path)))
    return files
