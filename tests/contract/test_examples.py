"""The examples in examples/ and in `--help` run as they are written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from llmsim.cli.command import load_commands

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def run(*command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_python_example(tmp_path):
    assert "tokens/s/GPU" in run(sys.executable, EXAMPLES / "frontier.py", folder=tmp_path)
    assert (tmp_path / "frontier.svg").exists()


def test_training_example(tmp_path):
    assert "with failures" in run(sys.executable, EXAMPLES / "train.py", folder=tmp_path)
    assert (tmp_path / "scaling.svg").exists()


def test_shell_example(tmp_path):
    assert "Bottleneck" in run("sh", EXAMPLES / "frontier.sh", folder=tmp_path)
    assert (tmp_path / "frontier.html").exists()


def test_what_if_example(tmp_path):
    assert "faster_hbm" in run(sys.executable, EXAMPLES / "what_if.py", folder=tmp_path)


def test_attention_example(tmp_path):
    lines = run(sys.executable, EXAMPLES / "attention_variant.py", folder=tmp_path).splitlines()
    (ms, gb), (sparse_ms, sparse_gb) = (map(float, line.split()[::4][:2]) for line in lines)
    assert sparse_ms < ms
    assert sparse_gb / gb == pytest.approx(1 + 64 / (4 * 256), rel=1e-2)  # The scorer's keys.


# The keynote is slow, and the manual's test and test_keynote.py both run it.
HELP_EXAMPLES = [line for command in load_commands() for line in command.examples]
HELP_EXAMPLES.remove("llmsim study keynote")
HELP_EXAMPLES = [line for line in HELP_EXAMPLES if "llmsim explore" not in line]  # It never ends.


@pytest.mark.parametrize("example", HELP_EXAMPLES)
def test_help_example(tmp_path, synthetic_rows, example):
    shutil.copy(EXAMPLES / "what_if.csv", tmp_path / "cases.csv")
    synthetic_rows().to_csv(tmp_path / "measured.csv", index=False)
    assert run("sh", "-ec", example, folder=tmp_path)
