"""The `calibrate` command."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.files import check_destination, make_folder, write_file
from llmsim._base.keywords import (
    Arguments,
    PathLike,
)
from llmsim._commands.asking import ask, command
from llmsim._commands.predict import warn_of_rows
from llmsim._commands.question import encode_keywords
from llmsim._commands.result import Result, Rows
from llmsim._commands.validate import require_comparison
from llmsim._readers.cases import as_list, read_cases
from llmsim._schema import cases as records
from llmsim._schema import keywords as signatures
from llmsim._schema.cases import EngineFile
from llmsim._views import charts, reports

if TYPE_CHECKING:
    import altair

    from llmsim._views.blocks import Block


class Calibration(records.Calibration, Result):
    def _report(self) -> Iterable[Block]:
        return reports.calibration_report(self)

    def _rows(self) -> Rows:
        return map(vars, self.moved)

    def _chart(self) -> altair.TopLevelMixin:
        return charts.calibration_chart(self)

    def _columns(self) -> list[str]:
        return [key.name for key in fields(records.MovedConstant)]

    def _document(self) -> str:
        files = [file for file in self.files if file.path is None]
        if len(files) == 1:
            return files[0].text
        return "".join(f"--- # {file.name}\n{file.text}" for file in files)


@command(signatures.calibrate)
def calibrate(arguments: Arguments) -> Calibration:
    keywords = encode_keywords(
        arguments.core | {"from_scratch": bool(arguments.own["from_scratch"])}
    )
    sources, output = as_list(arguments.own["files"]), arguments.own["output"]
    if not sources:
        raise InputError("calibrate needs FILE")
    if output is not None and not Path(output).is_dir():
        check_destination(output, "--output")
    tables = read_cases(sources, keywords)

    reply = ask(
        "calibrate", keywords, arguments.settings(), arguments.own["progress"], tables=tables
    )
    fit: Calibration = reply.result[0]
    predictions = reply.result[1]
    require_comparison(predictions)
    warn_of_rows(predictions)
    names = _distinct(file.name for file in fit.files)
    texts = {name: file.text for name, file in zip(names, fit.files, strict=True)}
    unsaved = [EngineFile(name, text, None) for name, text in texts.items()]
    return replace(fit, files=tuple(unsaved if output is None else _save(texts, output)))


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
