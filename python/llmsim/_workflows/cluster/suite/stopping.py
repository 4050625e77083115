"""Turns Ctrl-C, SIGTERM and a hang-up into a request to stop, which every wait heeds.

No exception arrives in the middle of a step, so no signal can skip or cut short a clean-up.
"""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from llmsim._base.wording import printable

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_NAP_S = 0.05


class Stop:
    """Whether someone has asked."""

    asked = False

    def check(self) -> None:
        """Raise KeyboardInterrupt if so."""
        if self.asked:
            raise KeyboardInterrupt

    def sleep(self, seconds: float) -> None:
        """Wait, unless someone asks."""
        end = time.monotonic() + seconds
        while not self.asked and time.monotonic() < end:
            time.sleep(_NAP_S)
        self.check()


@contextmanager
def stoppable() -> Iterator[Stop]:
    """A signal that is ignored, as under nohup, stays so."""
    stop = Stop()
    in_main = threading.current_thread() is threading.main_thread()
    heeded = [each for each in _SIGNALS if in_main and signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, lambda *_: setattr(stop, "asked", True)) for each in heeded}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler or signal.SIG_DFL)


def say(news: str, end: str = "\n") -> None:
    """Tell the user, who may have gone, and taken the terminal along."""
    with suppress(OSError):
        print(f"llmsim: {printable(news)}", end=end, file=sys.stderr, flush=True)
