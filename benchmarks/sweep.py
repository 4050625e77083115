"""Times `llmsim sweep` on a grid and on one ten times as large, as Markdown tables.

Run it with `./dev bench sweep`. docs/accuracy.md gives the method.
"""

import argparse
import shlex

from timing import compare_growth, describe_machine, installed_program, time_commands

QUESTION = "--model qwen3-32b --weights fp8 --system h200-sxm --isl 4000 --osl 500 --output out.csv"
# By command, its further flags and the cells of the smaller grid.
GRIDS = {
    "frontier": ("--gpus 8 --min-tok-s-per-user 50", 200),
    "estimate": ("--tp 2 --concurrency 16", 2_000),
}


def sweep_command(command: str, flags: str, cells: int) -> tuple[list[str], list[str]]:
    """Cells that differ only in a price, so that each is the same work. None may fail."""
    prices = [str(200_000 + cell) for cell in range(cells // 100)]
    lives = [f"{1500 + day}d" for day in range(100)]
    vary = [f"costs.server_usd={','.join(prices)}", f"costs.life={','.join(lives)}"]
    words = shlex.split(f"sweep --command {command} {QUESTION} {flags} --vary")
    return [str(installed_program()), *words, *vary], [rf"(?m): {cells:,} cells$"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sweep", description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each command (3)")
    repeats = parser.parse_args().repeats
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    for command, (flags, cells) in GRIDS.items():
        sizes = (cells, 10 * cells)
        runs = time_commands([sweep_command(command, flags, size) for size in sizes], repeats)
        compare_growth([f"Sweep of {command}", *(f"{size:,} cells" for size in sizes)], *runs)
    print(f"Median (range) of {repeats} runs on {describe_machine()}.")


if __name__ == "__main__":
    main()
