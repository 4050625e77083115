"""Runs jobs on this machine."""

import os
import re
import shlex
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from llmsim._base.errors import InputError
from llmsim._readers.microbench import microbench_program
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import Job
from llmsim._workflows.cluster.suite.programs import ProgramError, call, job_environment
from llmsim._workflows.cluster.suite.scheduler import Node, State

_GRACE_S = 20
# The job's process group ends when its input closes, as it does even if llmsim is killed.
_TETHER = f"""exec 3<&0
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {_GRACE_S}; kill -KILL 0) >/dev/null 2>&1 &
exec bash -- "$1" </dev/null 3<&-"""


def this_machine() -> Node:
    """Raises InputError if it has no GPU."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    chosen = [] if visible is None else [f"--id={visible}"]
    words = ["nvidia-smi", *chosen, "--format=csv,noheader", "--query-gpu=index"]
    try:
        gpus = 0 if visible == "" else len(re.findall(r"(?m)^\d", call(words, job_environment())))
        cause = ""
    except ProgramError as error:
        gpus, cause = 0, f" ({str(error).removesuffix(', so nothing was run')})"
    if gpus == 0:
        raise InputError(
            f"this machine has no NVIDIA GPU{cause}, so nothing was measured; "
            "use --on slurm or --on kubernetes, or see the jobs with --dry-run"
        )
    return Node(
        re.sub(r"^[\W_]+|[^\w.-]", "", socket.gethostname(), flags=re.ASCII) or "local", gpus
    )


def check_this_machine(gpus: int) -> None:
    """Raises InputError unless it has so many."""
    if (found := this_machine().gpus) < gpus:
        raise InputError(
            f"this machine has {found} of {gpus} GPUs; to test them, add --gpus {found}"
        )


class Local:
    """A scheduler of one node."""

    suffix = ".sh"
    patience_s = 0.0
    where = "this machine"

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def connect(self) -> None:
        self._folder.saved.cluster = this_machine().name

    def nodes(self) -> list[Node]:
        return [this_machine()]

    def job_text(self, job: Job) -> str:
        names = f"NODE={shlex.quote(job.nodes[0])} NODE_RANK=0 HEAD_ADDR=127.0.0.1"
        return f"#!/usr/bin/env bash\n# shellcheck disable=SC2034\n{names}\n{job.test.script}"

    def start(self, job: Job, file: Path) -> None:
        env = job_environment()
        if job.test.name == "gpu":
            try:
                env["LLMSIM_MICROBENCH"] = str(microbench_program().absolute())
            except InputError as error:
                raise ProgramError(str(error).removeprefix("--gpu: ")) from None
        with (self._folder.logs(job.name) / "0.log").open("xb") as log:
            self._running[job.name] = subprocess.Popen(
                ["bash", "-c", _TETHER, "bash", file],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=env,
                start_new_session=True,
            )

    def states(self, jobs: Sequence[Job]) -> dict[str, State]:
        return {job.name: State() for job in jobs if self._running[job.name].poll() is None}

    def collect(self, job: Job) -> None:
        pass

    def cancel(self) -> None:
        while self._running:
            _, process = self._running.popitem()
            if process.stdin is not None:
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_S - 1)
            with suppress(ProcessLookupError):  # The tether still holds the group's number.
                os.killpg(process.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):  # A broken driver may hold it for good.
                process.wait(_GRACE_S)
