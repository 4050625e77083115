"""The `llmsim` program."""

import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.ledger import ChartWarning, run
from llmsim._commands.asking import InfeasibleError
from llmsim._views import charts
from llmsim.cli.command import Command, load_commands
from llmsim.cli.output import stream_predictions, write_result
from llmsim.cli.parser import parse

__all__ = ["main"]

_WRITE_FAILED = 1
_ALARM = 1
_BAD_INPUT = 2
_INFEASIBLE = 3
_INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it.


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    alarms: list[str] = []
    said: list[str] = []
    try:
        with warnings.catch_warnings(), run():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = partial(_show_warning, alarms, said)
            _run(sys.argv[1:] if argv is None else argv, alarms, said)
    except InputError as error:
        _say(f"error: {error}")
        return _BAD_INPUT
    except InfeasibleError as error:
        for each in error.infeasible:
            _say(str(each))
        return _INFEASIBLE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Python flushes standard output again as it exits, and must find nothing to complain of.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            _say(f"error: {error}")
            return _WRITE_FAILED
    for alarm in alarms:
        _say(alarm)
    return _ALARM if alarms else 0


def _run(argv: Sequence[str], alarms: list[str], said: Sequence[str]) -> None:
    """Fills `alarms` before it writes, so that a closed pipe cannot hide them."""
    try:
        if argv and argv[0] == "--version":
            print(f"llmsim {_core.__version__}")
            return
        if argv and argv[0].partition("=")[0] in ("--completion", "--complete"):
            from llmsim.cli.completion import answer

            sys.stdout.write(answer(argv))
            return
        command, keywords = parse(load_commands(argv[0] if argv else ""), argv)
        output_format = keywords.pop("format", None)
        details = keywords.pop("details", False)
        plot = keywords.pop("plot", None)
        if plot is not None:
            charts.check_chart_file(plot)
        elif (command.name, output_format) == ("predict", "csv"):
            stream_predictions(keywords)
            return
        result = command.run(keywords)
        if plot is not None:
            charts.check_chart_file(plot)  # Only now are all the inputs known.
        alarms += result._alarms()
        try:
            write_result(result, output_format, details, said)
            sys.stdout.flush()
        except BrokenPipeError:
            _draw(command, result, plot, alarms)
            raise
        _draw(command, result, plot, alarms)
    finally:
        sys.stdout.flush()


def _draw(command: Command, result: Any, plot: str | None, alarms: list[str]) -> None:
    if plot is None:
        return
    try:
        command.draw(result, plot)
    except Exception as error:  # The answer stands, whatever becomes of its chart.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        alarms.append(f"error: --plot: no chart was saved; {cause}")


def _show_warning(
    alarms: list[str], said: list[str], message: Warning | str, *_: object, **__: object
) -> None:
    if isinstance(message, ChartWarning):
        alarms.append(f"error: {message}")
    else:
        said.append(f"llmsim: warning: {message}")
        _say(f"warning: {message}")


def _say(message: str) -> None:
    from llmsim._base.wording import printable

    print(f"llmsim: {printable(message)}", file=sys.stderr)
