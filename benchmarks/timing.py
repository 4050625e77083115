"""Times whole commands in turns, installs those to compare with, and prints Markdown tables."""

import compileall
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

ROOT = Path(__file__).resolve().parents[1]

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


def installed_program() -> Path:
    """This checkout's, with its byte code written, as pip does for what it installs."""
    program = Path(sys.executable).with_name("llmsim")
    if not program.exists():
        sys.exit(f"llmsim is not installed beside {sys.executable}; use ./dev bench")
    compileall.compile_dir(ROOT / "python" / "llmsim", quiet=1)
    return program


def install_apart(name: str, requirement: str, program: str) -> Path:
    """A program in an environment of its own under build/, which is installed once."""
    venv = ROOT / "build" / name
    if not (venv / "bin" / program).exists():
        say(f"Installing {name} in {venv}")
        for command in (
            [sys.executable, "-m", "venv", venv],
            [venv / "bin" / "python", "-m", "pip", "install", "--quiet", requirement],
        ):
            if subprocess.run(command, stdout=sys.stderr).returncode != 0:
                sys.exit(f"{name} could not be installed")
    return venv / "bin" / program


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


def compare_runs(title: str, ours: list[Run], name: str, peer: list[Run]) -> None:
    """Prints llmsim's figures, with the peer's and the ratio if the peer ran."""
    rows = []
    for label, field, digits in FIGURES:
        mine = [getattr(run, field) for run in ours]
        row = [label, spread(mine, digits)]
        if theirs := [getattr(run, field) for run in peer]:
            row += [spread(theirs, digits), f"{median(theirs) / median(mine):.1f}x"]
        rows.append(row)
    against = [name, "Ratio"] if peer else []
    print_table([title, "llmsim", *against], rows)


def compare_growth(header: list[str], small: list[Run], large: list[Run]) -> None:
    """Prints one command's figures at two sizes, and their ratio."""
    rows = []
    for label, field, digits in FIGURES:
        few, many = ([getattr(run, field) for run in runs] for runs in (small, large))
        ratio = median(many) / median(few)
        rows.append([label, spread(few, digits), spread(many, digits), f"{ratio:.1f}x"])
    print_table([*header, "Ratio"], rows)
    sys.stdout.flush()


def describe_machine() -> str:
    name = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"{name[1] if name else os.uname().machine}, {cores} cores, Python {python}"
