"""Times `llmsim replay` on traces of two sizes, to show how its cost grows, as Markdown tables.

Run it with `./dev bench replay`. docs/accuracy.md gives the method.
"""

import argparse
import json
import random
import shlex
import tempfile
from pathlib import Path

from speed import compare_growth, describe_machine, installed_program, time_commands

SIZES = (100_000, 1_000_000)
REQUESTS_PER_S = 30
BLOCK_TOKENS = 512
DEPLOYMENT = shlex.split(
    "--model llama-3.3-70b --weights fp8 --system h200-sxm --tp 4 --dp 4 --format json"
)


def write_trace(path: Path, requests: int) -> int:
    """Writes Poisson arrivals in the format that the suffix names. Returns their output tokens."""
    draw = random.Random(0)
    now = 0.0
    total = 0
    with path.open("w") as file:
        if path.suffix == ".csv":
            file.write("arrival_s,input_tokens,output_tokens\n")
        for number in range(requests):
            now += draw.expovariate(REQUESTS_PER_S)
            prompt, output = draw.randint(100, 1900), draw.randint(30, 570)
            total += output
            if path.suffix == ".csv":
                file.write(f"{now:.4f},{prompt},{output}\n")
                continue
            # Each prompt starts with one of a hundred shared blocks.
            own = range(100 + 4 * number, 100 + 4 * number + (prompt - 1) // BLOCK_TOKENS)
            record = {"timestamp": round(1000 * now), "input_length": prompt}
            record |= {"output_length": output, "hash_ids": [number % 100, *own]}
            file.write(json.dumps(record) + "\n")
    return total


def compare_sizes(title: str, path: Path, repeats: int) -> None:
    commands = []
    for size in SIZES:
        trace = path.with_stem(str(size))
        tokens = write_trace(trace, size)
        answer = [f'"requests": {size},', f'"output_tokens": {tokens},', '"overloaded": false']
        commands.append(([str(installed_program()), "replay", str(trace), *DEPLOYMENT], answer))
    header = [title, *(f"{size:,} requests" for size in SIZES)]
    compare_growth(header, *time_commands(commands, repeats))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench replay", description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each command (3)")
    repeats = parser.parse_args().repeats
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        compare_sizes("Plain CSV", Path(folder, "trace.csv"), repeats)
        compare_sizes("Mooncake, with prefixes", Path(folder, "trace.jsonl"), repeats)
    print(f"Median (range) of {repeats} runs on {describe_machine()}.")


if __name__ == "__main__":
    main()
