"""Times llmsim's serving and training searches beside aiconfigurator, as Markdown tables.

Run it with `./dev bench`. docs/speed.md gives the method.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

PEER_VERSION = "0.12.0"
PEER_VENV = Path(__file__).resolve().parents[1] / "build" / f"aiconfigurator-{PEER_VERSION}"

# One question in two spellings: a TPOT of 20 ms is 50 tokens/s/user.
QUESTION = shlex.split(
    "frontier --model qwen3-32b --weights fp8 --system h200-sxm --gpus 32 --isl 4000 --osl 500"
    " --max-ttft 600ms --min-tok-s-per-user 50 --mode both"
)
PEER_QUESTION = shlex.split(
    "cli default --model Qwen/Qwen3-32B-FP8 --system h200_sxm --total-gpus 32 --isl 4000 --osl 500"
    " --ttft 600 --tpot 20 --serving-mode auto --no-color"
)
TRAINING_QUESTION = shlex.split(
    "train --model gpt3-175b --system h100-sxm --gpus 4096 --seq-len 2048 --global-batch 4096"
)

# What each output must hold for its run to count.
ANSWER = [r"h200-sxm"]
TRAINING_ANSWER = [r"(?m)^Runners-up"]
PEER_ANSWER = [
    r"Per-GPU Throughput: [1-9]",
    r"(?m)^agg Top Configurations",
    r"(?m)^disagg Top Configurations",
]

# What is reported of a run: a label, the field, and its decimals.
FIGURES = [
    ("Wall time, s", "wall_s", 3),
    ("CPU time, s", "cpu_s", 3),
    ("Peak memory, MiB", "peak_mib", 0),
]


@dataclass(frozen=True)
class Run:
    """What one whole command cost, and what it printed."""

    wall_s: float
    cpu_s: float
    peak_mib: float
    output: str


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def measure(command: list[str], answer: list[str]) -> Run:
    """Runs a command in an empty folder. Exits unless it succeeds and matches every pattern."""
    environment = {**os.environ, "HF_HUB_OFFLINE": "1"}
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )
        _, status, usage = os.wait4(process.pid, 0)  # Popen.wait() would drop the usage.
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        output = out.read()
        if process.returncode != 0 or not all(re.search(pattern, output) for pattern in answer):
            sys.exit(
                f"{output[-2000:]}{err.read()[-2000:]}\n"
                f"No answer (exit status {process.returncode}) from: {shlex.join(command)}"
            )
    return Run(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def offline_prefix() -> list[str]:
    """The words that run a command with no network, where this user may make a namespace."""
    prefix = ["unshare", "--map-root-user", "--net"]
    if shutil.which("unshare"):
        trial = subprocess.run([*prefix, "true"], capture_output=True)
        if trial.returncode == 0:
            return prefix
    say("No network namespace to be had: only HF_HUB_OFFLINE keeps the commands offline.")
    return []


def install_peer() -> Path:
    """Installs the peer in a virtual environment of its own, once."""
    if not (PEER_VENV / "bin" / "aiconfigurator").exists():
        say(f"Installing aiconfigurator {PEER_VERSION} in {PEER_VENV}")
        pip = [PEER_VENV / "bin" / "python", "-m", "pip", "install", "--quiet"]
        for command in (
            [sys.executable, "-m", "venv", PEER_VENV],
            [*pip, f"aiconfigurator=={PEER_VERSION}"],
        ):
            if subprocess.run(command, stdout=sys.stderr).returncode != 0:
                sys.exit("The peer could not be installed. --no-peer times llmsim alone.")
    return PEER_VENV


def peer_command(venv: Path, offline: list[str]) -> list[str]:
    """The peer's command line, once its version is known to be the right one."""
    program = venv.resolve() / "bin" / "aiconfigurator"
    if not program.exists():
        sys.exit(f"--peer-venv: {program} does not exist")
    measure([*offline, str(program), "version"], [rf"aiconfigurator {re.escape(PEER_VERSION)}\s"])
    return [*offline, str(program), *PEER_QUESTION]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] + ["---:"] * (len(header) - 1), *rows]:
        print(f"| {' | '.join(row)} |")
    print()


def spread(values: list[float], digits: int) -> str:
    """The median, with the range in brackets."""
    return f"{median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def time_commands(commands: list[tuple[list[str], list[str]]], repeats: int) -> list[list[Run]]:
    """Each command's runs. They take turns, so that a change in the machine's load reaches all."""
    rounds = []
    for repeat in range(repeats + 1):
        say(f"Whole commands: {f'run {repeat} of {repeats}' if repeat else 'warm-up'}")
        rounds.append([measure(command, answer) for command, answer in commands])
    return [list(runs) for runs in zip(*rounds[1:], strict=True)]


def compare_runs(title: str, ours: list[Run], peer: list[Run]) -> None:
    """Prints llmsim's figures, with the peer's and the ratio if the peer ran."""
    rows = []
    for label, field, digits in FIGURES:
        mine = [getattr(run, field) for run in ours]
        row = [label, spread(mine, digits)]
        if theirs := [getattr(run, field) for run in peer]:
            row += [spread(theirs, digits), f"{median(theirs) / median(mine):.1f}x"]
        rows.append(row)
    against = [f"aiconfigurator {PEER_VERSION}, serving", "Ratio"] if peer else []
    print_table([title, "llmsim", *against], rows)


def compare_threads(ours: list[str], repeats: int) -> None:
    """Reports the rate of the search alone, by its own count and clock."""
    say("The search alone")
    rates: dict[int, list[float]] = {1: [], 2: []}
    evaluated = {}
    for _ in range(repeats):
        for threads in rates:
            run = measure([*ours, "--format", "json", "--threads", str(threads)], ANSWER)
            result = json.loads(run.output)
            evaluated[threads] = result["evaluated"]
            rates[threads].append(result["evaluated"] / result["search_s"])
    rows = []
    for threads, values in rates.items():
        gain = median(values) / median(rates[1])
        rows.append([str(threads), f"{evaluated[threads]:,}", spread(values, 0), f"{gain:.2f}x"])
    print_table(["Threads", "Operating points", "Points a second", "Against one thread"], rows)


def describe_machine() -> str:
    name = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"{name[1] if name else os.uname().machine}, {cores} cores, Python {python}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each command (5)")
    peer = parser.add_mutually_exclusive_group()
    peer.add_argument("--peer-venv", type=Path, help="an environment that already holds the peer")
    peer.add_argument("--no-peer", action="store_true", help="time only llmsim")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def installed_program() -> Path:
    program = Path(sys.executable).with_name("llmsim")
    if not program.exists():
        sys.exit(f"llmsim is not installed beside {sys.executable}; use ./dev bench")
    return program


def main() -> None:
    arguments = parse_arguments()
    program = installed_program()
    offline = offline_prefix()
    ours = [*offline, str(program), *QUESTION]
    commands = [(ours, ANSWER), ([*offline, str(program), *TRAINING_QUESTION], TRAINING_ANSWER)]
    if not arguments.no_peer:
        commands.append((peer_command(arguments.peer_venv or install_peer(), offline), PEER_ANSWER))
    serving, training, *peer = time_commands(commands, arguments.repeats)
    peer_runs = peer[0] if peer else []
    compare_runs("Whole serving command", serving, peer_runs)
    compare_runs("Whole training command", training, peer_runs)
    compare_threads(ours, arguments.repeats)
    print(f"Median (range) of {arguments.repeats} runs on {describe_machine()}.")


if __name__ == "__main__":
    main()
