"""What is said of input that cannot be used, or that may mislead."""

import inspect
import warnings


class InputError(ValueError):
    """Input that cannot be used. The message names the flag or file, and what is allowed."""

    __module__ = "llmsim"


def warn(message: Warning | str, category: type[Warning] = UserWarning) -> None:
    """Warn whoever called the library, at their own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("llmsim.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
