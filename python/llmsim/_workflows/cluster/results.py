"""Gathers a cluster's result files, and what they say of its system and size."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments, as_text
from llmsim._commands.asking import ask
from llmsim._commands.question import encode_keywords
from llmsim._readers.cases import Cases, as_list, read_cases
from llmsim._readers.tables import CaseTable, read_text

_RUNS_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Results:
    """All that `score` and `record` were given, as the core takes it."""

    paths: list[str]
    run_files: list[str]
    runs: list[dict[str, float]]
    labels: dict[str, tuple[str, str]]
    """By key, what the files of runs say of the cluster, and where."""
    tables: list[CaseTable]
    keywords: dict[str, str | list[str]]
    settings: list[tuple[str, str]]

    @property
    def system(self) -> str:
        """A catalogue name or a path."""
        return str(self.keywords.get("system") or self.labels["system"][0])

    def digest(self, system: str, gpus: int) -> str:
        """The same for the same measurements, whatever their files' names and order."""
        import hashlib

        rows = [
            {key: cell for key, cell in row.items() if cell and key not in ("case_id", "system")}
            for table in self.tables
            for row in _rows(table)
        ]
        flags = {
            key: Path(str(value)).name
            for key, value in self.keywords.items()
            if key not in ("system", "gpus", "threads")
        }
        measured = sorted(json.dumps(each, sort_keys=True) for each in (*self.runs, *rows))
        whole = json.dumps([system, gpus, flags, self.settings, measured], sort_keys=True)
        return hashlib.sha256(whole.encode()).hexdigest()


def gather(arguments: Arguments) -> Results:
    """Reads `files`. The system and size come from flags, else files of runs, else the logs."""
    keywords, settings = encode_keywords(arguments.core), arguments.settings()
    given = as_list(arguments.own["files"])
    if not given:
        raise InputError("name at least one FILE of results")
    named = [as_text(each) for each in given if isinstance(each, str | os.PathLike)]
    if any("://" in name for name in named):  # Not quoted, since it may hold a password.
        raise InputError("FILE: a URL is no file; a database's URL goes after --db")
    # A file that is named twice must not pass for a repeated run.
    paths = list({Path(name).absolute(): name for name in named}.values())
    run_files = [path for path in paths if path.lower().endswith(_RUNS_SUFFIXES)]
    others = [path for path in paths if path not in run_files]
    frames: list[Cases] = [each for each in given if not isinstance(each, str | os.PathLike)]

    stated = ask("stated", {}, [], run_files=run_files).result
    labels = stated["labels"]
    tables = read_cases([*others, *frames], keywords | {"system": ""})  # One file may name it.
    if "system" not in keywords | labels:
        keywords["system"] = _only_system(tables, paths)
    copy_logs = _nvbandwidth_logs(tables)
    tables = [_named_tests(table) if table.name in copy_logs else table for table in tables]
    gpus = max([*_gpu_counts(tables), *copy_logs.values()], default=0)
    if gpus and "gpus" not in keywords | labels:
        keywords["gpus"] = str(gpus)
    return Results(paths, run_files, stated["runs"], labels, tables, keywords, settings)


def systems_in(tables: Iterable[CaseTable]) -> dict[str, str]:
    """Each system that the tables name, with a table that does."""
    return {
        system: table.name
        for table in tables
        for row in _rows(table)
        if (system := row.get("system") or table.hints.get("system"))
    }


def _rows(table: CaseTable) -> list[dict[str, str]]:
    return [dict(zip(table.columns, cells, strict=False)) for _, cells in table.rows]


def _only_system(tables: list[CaseTable], paths: list[str]) -> str:
    systems = systems_in(tables)
    if not systems:
        raise InputError(f"{(paths or ['data frame'])[0]}: names no system; add --system SYSTEM")
    if len(systems) > 1:
        found = ", ".join(f"{system} in {name}" for system, name in systems.items())
        raise InputError(f"the results name several systems ({found}); score one at a time")
    return next(iter(systems))


def _gpu_counts(tables: list[CaseTable]) -> list[int]:
    rows = (row for table in tables for row in _rows(table))
    # A row with no operation, such as a spreadsheet's total, ran on no GPUs.
    cells = (row.get("gpus", "") for row in rows if row.get("op") != "")
    return [int(cell) for cell in cells if cell.isdecimal()]


def _nvbandwidth_logs(tables: list[CaseTable]) -> dict[str, int]:
    """Each one's count of GPUs, or 0. Its table has no column for that, so it is read again."""
    from llmsim._readers.results import copies, nvbandwidth

    names = {table.name for table in filter(_holds_copies, tables)}
    logs = {
        name: nvbandwidth.parse(path, read_text(path).split("\n"))
        for name in names
        if (path := Path(name)).is_file()
    }
    return {
        name: copies.listed_gpus(log) or copies.implied_gpus(log) or 0
        for name, log in logs.items()
        if log.tests
    }


def _holds_copies(table: CaseTable) -> bool:
    return "bytes" in table.columns and "gpus" not in table.columns


def _named_tests(table: CaseTable) -> CaseTable:
    """Rows that differ only in `case_id` count as repeats, which nvbandwidth's tests are not."""
    if not _holds_copies(table):
        return table
    index = table.columns.index("case_id")
    rows = tuple((line, (*cells, cells[index])) for line, cells in table.rows)
    return replace(table, columns=(*table.columns, "test"), rows=rows)
