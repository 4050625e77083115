"""Times llmsim's serving and training searches beside aiconfigurator, as Markdown tables.

Run it with `./dev bench`. docs/accuracy.md gives the method.
"""

import argparse
import json
import re
import shlex
import sys
from statistics import median

from timing import (
    Run,
    compare_runs,
    describe_machine,
    install_apart,
    installed_program,
    measure,
    offline_prefix,
    print_table,
    say,
    spread,
    time_commands,
)

PEER_VERSION = "0.12.0"
PEER = f"aiconfigurator {PEER_VERSION}"

# The workload and its limits in two spellings: a TPOT of 20 ms is 50 tokens/s/user.
WORKLOAD = "--isl 4000 --osl 500 --max-ttft 600ms --min-tok-s-per-user 50 --mode both"
PEER_WORKLOAD = "--isl 4000 --osl 500 --ttft 600 --tpot 20 --serving-mode auto --no-color"

# By title, llmsim's flags and the peer's.
QUESTIONS = {
    "Qwen3-32B FP8, 32 H200s": (
        "--model qwen3-32b --weights fp8 --system h200-sxm --gpus 32",
        "--model Qwen/Qwen3-32B-FP8 --system h200_sxm --total-gpus 32",
    ),
    "DeepSeek-V3 FP4, 72 GB200s": (
        "--model deepseek-v3 --weights nvfp4 --system gb200-nvl72 --gpus 72",
        "--model nvidia/DeepSeek-V3.1-NVFP4 --system gb200 --total-gpus 72",
    ),
}
TRAINING_QUESTION = shlex.split(
    "train --model gpt3-175b --system h100-sxm --gpus 4096 --seq-len 2048 --global-batch 4096"
    " --details"
)

# What each output must hold for its run to count.
ANSWER = [r"h200-sxm|gb200-nvl72"]
TRAINING_ANSWER = [r"(?m)^Runners-up"]
PEER_SEARCH_S = r"All experiments completed in ([0-9.]+) seconds"
PEER_ANSWER = [
    PEER_SEARCH_S,
    r"Per-GPU Throughput: [1-9]",
    r"(?m)^agg Top Configurations",
    r"(?m)^disagg Top Configurations",
]


def peer_command(offline: list[str]) -> list[str]:
    name = "aiconfigurator"
    program = install_apart(f"{name}-{PEER_VERSION}", f"{name}=={PEER_VERSION}", name)
    return [*offline, str(program), "cli", "default"]


def compare_searches(title: str, ours: list[str], peer: list[Run], repeats: int) -> None:
    """Reports the search alone, by each tool's own clock, and llmsim's on one and two threads."""
    say("The search alone")
    times: dict[int, list[float]] = {1: [], 2: []}
    evaluated = {}
    for _ in range(repeats):
        for threads, values in times.items():
            run = measure([*ours, "--format", "json", "--threads", str(threads)], ANSWER)
            result = json.loads(run.output)
            evaluated[threads] = result["evaluated"]
            values.append(1000 * result["search_s"])
    theirs = [1000 * float(re.findall(PEER_SEARCH_S, run.output)[-1]) for run in peer]
    rows = []
    for threads, values in times.items():
        gain = median(times[1]) / median(values)
        row = [str(threads), f"{evaluated[threads]:,}", spread(values, 1), f"{gain:.2f}x"]
        if theirs:
            row += [spread(theirs, 0), f"{median(theirs) / median(values):,.0f}x"]
        rows.append(row)
    header = [f"{title}: search alone, threads", "Operating points", "llmsim, ms", "Against one"]
    print_table(header + ([f"{PEER}, ms", "Ratio"] if peer else []), rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each command (5)")
    parser.add_argument("--no-peer", action="store_true", help="time only llmsim")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program = installed_program()
    offline = offline_prefix()
    peer = [] if arguments.no_peer else peer_command(offline)
    for number, (title, (flags, peer_flags)) in enumerate(QUESTIONS.items()):
        say(title)
        ours = [*offline, str(program), *shlex.split(f"frontier {flags} {WORKLOAD}")]
        commands = {"serving": (ours, ANSWER)}
        if number == 0:
            commands["training"] = ([*offline, str(program), *TRAINING_QUESTION], TRAINING_ANSWER)
        if peer:
            commands["peer"] = ([*peer, *shlex.split(f"{peer_flags} {PEER_WORKLOAD}")], PEER_ANSWER)
        timed = time_commands(list(commands.values()), arguments.repeats)
        runs = dict(zip(commands, timed, strict=True))
        peer_runs = runs.get("peer", [])
        compare_runs(f"{title}: whole command", runs["serving"], PEER, peer_runs)
        compare_searches(title, ours, peer_runs, arguments.repeats)
        if "training" in runs:
            compare_runs("Training: whole command", runs["training"], f"{PEER}, serving", peer_runs)
        sys.stdout.flush()
    print(f"Median (range) of {arguments.repeats} runs on {describe_machine()}.")


if __name__ == "__main__":
    main()
