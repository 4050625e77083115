"""The `sweep` function."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from llmsim._base.errors import warn
from llmsim._base.keywords import Arguments
from llmsim._commands.asking import command
from llmsim._schema import keywords as signatures
from llmsim._workflows.sweep.cell import Answer
from llmsim._workflows.sweep.grid import check_some_cell_is_valid, read_grid
from llmsim._workflows.sweep.result import Sweep, assemble, check_output, write_output


@command(signatures.sweep)
def sweep(arguments: Arguments) -> Sweep:
    from llmsim._workflows.sweep.journal import journal_beside
    from llmsim._workflows.sweep.spread import open_executor, spread

    given, own = dict(arguments.core), arguments.own
    name, scenario, vary, scheduler, threads = map(
        given.pop, ("command", "scenario", "vary", "scheduler", "threads")
    )
    grid = read_grid(
        "frontier" if name is None else name,
        given,
        scenario,
        vary,
        arguments.settings(),
        own["all_points"],
    )
    path = None if own["output"] is None else check_output(own["output"])
    with _each_warning_once(), ExitStack() as stack:
        check_some_cell_is_valid(grid)
        workers = stack.enter_context(open_executor(own["executor"], scheduler, threads))
        journal = None if path is None else stack.enter_context(journal_beside(path, grid))
        answers = dict(journal.answers) if journal else {}
        resumed, cells = len(answers), len(grid)

        def keep(index: int, answer: Answer) -> None:
            answers[index] = answer
            if journal:
                journal.add(index, answer)
            own["progress"](len(answers) / cells)

        spread(((i, cell) for i, cell in enumerate(grid) if i not in answers), workers, keep)
        result = assemble(grid, answers, resumed)
        if path is not None:
            write_output(result, path)
    if result.failed:
        warn(f"{result.failed:,} of {cells:,} cells failed; the column `error` says why")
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
        warn(message)
