"""`--help` by task, and completion in a shell."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import llmsim
from llmsim.cli import main
from llmsim.cli.command import TASKS, load_commands

ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
LINE = "llmsim frontier --system h200-sxm gb2"
SHELLS = {
    "bash": f'eval "$(llmsim --completion bash)"; COMP_WORDS=({LINE}); COMP_CWORD=4;'
    '_llmsim llmsim; echo "${COMPREPLY[@]}"',
    "zsh": f'eval "$(llmsim --completion zsh)"; words=({LINE}); CURRENT=5;'
    "compadd() { echo ${(P)2}; }; _llmsim",
    "fish": f"llmsim --completion fish | source; complete -C '{LINE}'",
}


def test_help_has_each_command_under_one_task(cli):
    listed = [name for names in TASKS.values() for name in names]
    assert sorted(listed) == sorted({command.name.split()[0] for command in load_commands()})
    assert "\ntrain a model:\n  train " in cli.output("--help")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("f", ["frontier", "fleet"]),
        ("--v", ["--version"]),
        ("--completion ''", ["bash", "zsh", "fish"]),
        ("cluster h", ["history"]),
        ("cluster history --pro", ["--provider"]),
        ("frontier --max", ["--max-ttft"]),
        (
            "frontier --system h200-sxm --de",
            ["--dense-weights", "--decode-cp", "--deploy", "--details"],
        ),
        ("frontier --system h200-sxm gb", ["gb200-nvl72", "gb300-nvl72"]),
        ("estimate --system h200-sxm gb", []),
        ("estimate --model = dbr", ["dbrx"]),
        ("estimate --overlap ''", ["true", "false"]),
        ("estimate --format ''", ["table", "json", "csv"]),
        ("estimate --plot ''", []),
        ("study ''", llmsim.study_names()),
        ("model --tp 2 dbr", ["dbrx"]),
        ("explore ''", ["--port", "--help"]),
        ("nonsense ''", []),
    ],
)
def test_the_words_that_may_follow(line, offered, capsys):
    assert main(["--complete", *shlex.split(line)]) == 0
    assert capsys.readouterr().out.split() == offered


@pytest.mark.parametrize("shell", [name for name in SHELLS if shutil.which(name)])
def test_a_shell_completes_a_name(shell, tmp_path):
    environment = ENVIRONMENT | {"HOME": str(tmp_path)}
    done = subprocess.run([shell, "-c", SHELLS[shell]], env=environment, capture_output=True)
    assert done.stdout.split() == [b"gb200-nvl72"], done.stderr


def test_an_unknown_shell_is_refused(capsys):
    assert main(["--completion", "csh"]) == 2
    assert "bash, zsh, fish" in capsys.readouterr().err
