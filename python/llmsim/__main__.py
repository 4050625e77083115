"""The `llmsim` program, as a process of its own."""

import gc
import sys


def run() -> None:
    # Most of a short run's objects are modules, which the collector would only walk in vain, as
    # they load and again at the exit.
    gc.set_threshold(100_000)
    from llmsim.cli import main

    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
