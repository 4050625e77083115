"""Times the README's search beside that of the first release, and on one and two threads.

Run it with `./dev bench search`, in a git checkout. docs/accuracy.md gives the method.
"""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import harmonic_mean, median

from timing import (
    ROOT,
    describe_machine,
    install_apart,
    installed_program,
    measure,
    print_table,
    spread,
)

RELEASE = "dafc695"
QUESTION = shlex.split(
    "frontier --model deepseek-r1 --system h200-sxm b200-sxm gb200-nvl72 --isl 8k --osl 1k"
    " --gpus 72 --max-ttft 5s --format json"
)


def released_program() -> str:
    known = subprocess.run(["git", "rev-parse", RELEASE], cwd=ROOT, capture_output=True, text=True)
    if known.returncode != 0:
        sys.exit(f"This checkout's history lacks {RELEASE}; fetch it whole.")
    requirement = f"git+{ROOT.as_uri()}@{known.stdout.strip()}"
    return str(install_apart(f"llmsim-{RELEASE}", requirement, "llmsim"))


def search(program: str, threads: int, *flags: str) -> tuple[float, list[object]]:
    """The milliseconds that the search reports, and its points."""
    run = measure([program, *QUESTION, "--threads", str(threads), *flags], ["gb200-nvl72"])
    result = json.loads(run.output)
    return 1000 * result["search_s"], result["points"]


def ratio(first: list[float], second: list[float]) -> float:
    """The median over the rounds, since a shared machine's speed drifts from one to the next."""
    return median(a / b for a, b in zip(first, second, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench search", description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=21, help="timed runs of each search (21)")
    repeats = parser.parse_args().repeats
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    program, released = str(installed_program()), released_program()
    before: list[float] = []
    times: dict[str, tuple[list[float], ...]] = {each: ([], [], []) for each in ("runnable", "any")}
    for _ in range(repeats):
        before.append(search(released, 1)[0])
        for layouts, (alone, shared, paired) in times.items():
            (one, points), (two, same) = (search(program, n, "--layouts", layouts) for n in (1, 2))
            if points != same:
                sys.exit(f"With --layouts {layouts}, two threads give another answer than one.")
            alone.append(one)
            shared.append(two)
            # Two processes share nothing, so they show what the machine's second core is worth.
            with ThreadPoolExecutor(2) as pool:
                runs = [pool.submit(search, program, 1, "--layouts", layouts) for _ in range(2)]
            paired.append(harmonic_mean([run.result()[0] for run in runs]))
    rows = [
        [
            layouts,
            spread(before, 0),
            spread(alone, 1),
            f"{ratio(before, alone):.1f}x",
            spread(shared, 1),
            f"{ratio(alone, shared):.2f}x",
            f"{2 * ratio(alone, paired):.2f}x",
        ]
        for layouts, (alone, shared, paired) in times.items()
    ]
    header = ["Layouts", f"{RELEASE}, ms", "One thread, ms", "Ratio", "Two threads, ms"]
    print_table([*header, "Against one", "Two processes against one"], rows)
    print(f"Median (range) of {repeats} runs on {describe_machine()}.")


if __name__ == "__main__":
    main()
