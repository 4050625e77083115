"""What a fit moved, and what that did to the errors."""

import shlex
from collections.abc import Iterator
from dataclasses import astuple

from llmsim._base.wording import counted, metric_label
from llmsim._schema.cases import Calibration
from llmsim._views.blocks import Block, Table

_CATALOGUE_FILE = "_fitted.yaml"


def calibration_report(result: Calibration) -> Iterator[Block]:
    """The blocks of the report."""
    fitted = f"The fit to {result.answered:,} of {counted(result.cases, 'row')}"
    if result.moved:
        title = f"{fitted} moved {counted(len(result.moved), 'constant')}"
        headers = ("engine", "constant", "for", "before", "after")
        yield Table(title, headers, "~~~>>", [astuple(each) for each in result.moved])
    else:
        yield f"{fitted} moved no constant."
    yield _errors(result)
    yield _next_step(result)


def _errors(result: Calibration) -> Table:
    before = {(each.table, each.metric): each for each in result.before if each.by == "all"}
    rows = [
        (
            metric_label(new.table, new.metric),
            f"{new.cases:,}",
            f"{old.median:.1%} → {new.median:.1%}",
            f"{old.mean:.1%} → {new.mean:.1%}",
            f"{old.bias:+.1%} → {new.bias:+.1%}",
        )
        for new in result.after
        if new.by == "all" and (old := before.get((new.table, new.metric)))
    ]
    note = "These rows were fitted, so the second figures flatter: validate on other rows."
    headers = ("", "rows", "median", "mean", "bias")
    return Table("Error, before → after", headers, "<>>>>", rows, note)


def _next_step(result: Calibration) -> str:
    paths = [file.path for file in result.files if file.path]
    if not paths:
        return "Nothing was saved; --output FILE saves the engine file, and --output DIR several."
    if result.files[0].name == _CATALOGUE_FILE:
        return f"Saved {paths[0]}. As hardware/engines/{_CATALOGUE_FILE}, the next build uses it."
    trains = any(each.table == "training" for each in result.after)
    flags = " or ".join(f"--engine {_as_path(path)}" for path in paths)
    return f"Saved. Use it with {flags}{' (in train, as --framework)' if trains else ''}"


def _as_path(path: str) -> str:
    """A bare word would be looked up in the catalogue."""
    return shlex.quote(path if "/" in path or path.endswith(".yaml") else f"./{path}")
