"""Times `llmsim replay` beside AISimulate, and on traces of two sizes, as Markdown tables.

Run it with `./dev bench replay`. docs/accuracy.md gives the method.
"""

import argparse
import json
import random
import shlex
import tempfile
from pathlib import Path

from timing import (
    compare_growth,
    compare_runs,
    describe_machine,
    install_apart,
    installed_program,
    offline_prefix,
    time_commands,
)

SIZES = (100_000, 1_000_000)
REQUESTS_PER_S = 30
BLOCK_TOKENS = 512
DEPLOYMENT = shlex.split(
    "--model llama-3.3-70b --weights fp8 --system h200-sxm --tp 4 --dp 4 --format json"
)

PEER_VERSION = "0.13.0.dev202610270000000085"
# One question in two spellings. JSON is YAML.
QUESTION = shlex.split(
    "--model qwen3-32b --weights fp8 --system h200-sxm --engine vllm --tp 2 --isl 1024 --osl 256"
    " --requests-per-s 10 --requests 20000"
)
PEER_QUESTION = {
    "traffic": {
        "source": {"type": "synthetic", "input_tokens": 1024, "output_tokens": 256},
        "load": {"type": "poisson", "requests_per_second": 10},
        "stop": {"requests": 20_000},
    },
    "engine": {
        "mode": "aggregated",
        "model": "Qwen/Qwen3-32B-FP8",
        "hardware": "h200_sxm",
        "backend": "vllm",
        "workers": {"aggregated": {"parallelism": {"tensor": 2}}},
    },
}


def compare_with_peer(folder: Path, repeats: int) -> None:
    name = "aisimulate"
    peer = install_apart(f"{name}-0.13", f"{name}=={PEER_VERSION}", name)
    config = folder / "prediction.yaml"
    config.write_text(json.dumps(PEER_QUESTION))
    offline, answer = offline_prefix(), [r"20,?000"]
    ours = [*offline, str(installed_program()), "replay", *QUESTION]
    theirs = [*offline, str(peer), "predict", "--config", str(config)]
    mine, others = time_commands([(ours, answer), (theirs, answer)], repeats)
    compare_runs("20,000 requests: whole command", mine, f"{name} {PEER_VERSION}", others)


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
    parser.add_argument("--no-peer", action="store_true", help="time only llmsim")
    arguments = parser.parse_args()
    repeats = arguments.repeats
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.no_peer:
            compare_with_peer(Path(folder), repeats)
        compare_sizes("Plain CSV", Path(folder, "trace.csv"), repeats)
        compare_sizes("Mooncake, with prefixes", Path(folder, "trace.jsonl"), repeats)
    print(f"Median (range) of {repeats} runs on {describe_machine()}.")


if __name__ == "__main__":
    main()
