"""A progress bar, for work that keeps someone at a terminal waiting."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE_S = 0.5


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """A callback that takes the share done, or None where standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    draw: Callable[[float], None] | None = None
    with ExitStack() as cleanup:

        def update(done: float) -> None:
            nonlocal draw
            if draw is None and time.monotonic() - started >= _PATIENCE_S:
                draw = _start_bar(label, cleanup)
            if draw is not None:
                draw(done)

        yield update


def _start_bar(label: str, cleanup: ExitStack) -> Callable[[float], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label, total=1)
    cleanup.callback(bar.stop)  # First, so that Ctrl-C while it starts leaves the cursor visible.
    bar.start()
    return lambda done: bar.update(task, completed=done)
