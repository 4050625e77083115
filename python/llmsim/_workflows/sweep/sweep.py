"""The `sweep` function."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from llmsim._base.keywords import Count, PathLike, Settings, with_ignored_keys
from llmsim._workflows.sweep.cell import Answer
from llmsim._workflows.sweep.grid import Vary, check_some_cell_is_valid, read_grid
from llmsim._workflows.sweep.result import Sweep, assemble, check_output, write_output

if TYPE_CHECKING:
    from concurrent.futures import Executor


def sweep(
    model: PathLike | Iterable[PathLike] | None = None,
    system: PathLike | Iterable[PathLike] | None = None,
    *,
    command: str = "frontier",
    scenario: PathLike | None = None,
    vary: Vary | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    all_points: bool = False,
    output: PathLike | None = None,
    executor: "Executor | None" = None,
    scheduler: str | None = None,
    threads: Count | None = None,
    progress: Callable[[float], object] | None = None,
    **keywords: object,
) -> Sweep:
    """Run frontier, estimate or train over a grid of values, with a row for each cell.

    Any keyword of the command takes one value or a list of them, as in `isl=["1k", "8k"]`. Rows
    come in the grid's order: models, systems, the keywords as given, then `vary`. A cell that
    fails is a row with its `error`.

    Args:
        command: `"frontier"`, `"estimate"` or `"train"`.
        scenario: One of `scenario_names()` or a path, for the keywords that are left out.
        vary: Values for any field, as in `{"gpu.hbm_bandwidth": ["4.8 TB/s", "9.6 TB/s"]}`.
        set: Changes to fields that hold in every cell.
        all_points: A row for each of a cell's points, and not only for its best.
        output: A `.csv` or `.parquet` file. Until it is written, finished cells are kept in a
            journal beside it, from which the same call resumes.
        executor: Any `concurrent.futures` executor. Its workers need this version of llmsim, and
            must reach every file that the sweep names by the same path.
        scheduler: Instead, the address of a Dask scheduler.
        threads: Instead, how many cells run at once in this process; one a core if left out.
        progress: Told the share of the cells that are done. If it raises, the sweep stops.

    Raises:
        InputError: A mistake would fail every cell, the grid is too large, or the journal is that
            of another sweep.
    """
    from llmsim._workflows.sweep.journal import journal_beside
    from llmsim._workflows.sweep.spread import open_executor, spread

    set = with_ignored_keys(set, ignore_key)
    given = {"model": model, "system": system, **keywords}
    grid = read_grid(command, given, scenario, vary, set, all_points)
    path = None if output is None else check_output(output)
    with _each_warning_once(), ExitStack() as stack:
        check_some_cell_is_valid(grid)
        workers = stack.enter_context(open_executor(executor, scheduler, threads))
        journal = None if path is None else stack.enter_context(journal_beside(path, grid))
        answers = dict(journal.answers) if journal else {}
        resumed, cells = len(answers), len(grid)

        def keep(index: int, answer: Answer) -> None:
            answers[index] = answer
            if journal:
                journal.add(index, answer)
            if progress:
                progress(len(answers) / cells)

        spread(((i, cell) for i, cell in enumerate(grid) if i not in answers), workers, keep)
        result = assemble(grid, answers, resumed)
        if path is not None:
            write_output(result, path)
    if result.failed:
        warnings.warn(
            f"{result.failed:,} of {cells:,} cells failed; the column `error` says why",
            stacklevel=2,
        )
    return result


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Holds back the warnings of this process, since many cells repeat one another's."""
    held: dict[str, Warning | str] = {}

    def hold(message: Warning | str, *_: object, **__: object) -> None:
        held.setdefault(str(message), message)

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = hold
        yield
    for message in held.values():
        warnings.warn(message, stacklevel=4)
