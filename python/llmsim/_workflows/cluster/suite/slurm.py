"""Runs jobs through Slurm's own clients. The nodes must be able to write in the run's folder."""

import math
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from llmsim._base.errors import InputError
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import Job
from llmsim._workflows.cluster.suite.programs import ProgramError, call, job_environment
from llmsim._workflows.cluster.suite.scheduler import Node, State

_GPUS = re.compile(r"(?:^|,)gpu(?::[^:,(]+)??:(\d+)(?=$|[,(])")
_UNFIT = re.compile(r"^(down|drain|fail|maint|inval|future|unknown)|\*$")
_NEVER_STARTS = ("PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig", "BadConstraints")
# These would change what a client lists or cancels, or how a job is named or waited for.
_OVERRIDES = re.compile(r"(SQUEUE|SCANCEL|SINFO)_|SBATCH_(JOB_NAME|WAIT|ARRAY_INX|OUTPUT|ERROR)$")

_JOB = """#!/usr/bin/env bash
#SBATCH --job-name={id}
#SBATCH --comment={name}
#SBATCH --nodelist={nodes}
#SBATCH --nodes={count}
#SBATCH --gres=gpu:{gpus}
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time={minutes}
#SBATCH --no-requeue
#SBATCH --output=logs/{name}/scheduler.log
read -rd '' on_each_node <<'END_OF_SCRIPT'
NODE=$SLURMD_NODENAME NODE_RANK=$SLURM_PROCID
across_nodes() {{ "$@"; }}
{script}END_OF_SCRIPT
HEAD_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
export HEAD_ADDR
read -ra srun_flags <<<"${{SRUN_FLAGS:-}}"
exec srun --ntasks={count} --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit {more}\\
  --export=ALL --output=logs/{name}/%t.log "${{srun_flags[@]}}" bash -c "$on_each_node"
"""


class Slurm:
    """All the run's jobs have its id as their name, which no later job can come to have."""

    suffix = ".sbatch"
    patience_s = 24 * 3600.0

    def __init__(self, folder: Folder, image: str | None = None) -> None:
        self._folder, self._image = folder, image
        self._env = {k: v for k, v in job_environment().items() if not _OVERRIDES.match(k)}
        self._ours = [f"--name={folder.saved.id}", f"--user={os.getuid()}"]
        self._numbers: dict[str, str] = {}
        self._partitions = self._env.get("SBATCH_PARTITION", "")
        self.where = (
            f"the partition {self._partitions}"
            if self._partitions
            else "the default partition (SBATCH_PARTITION names another)"
        )

    def connect(self) -> None:
        if re.search(r"[%\\]", str(path := self._folder.path.resolve())):
            raise InputError(f"--output: Slurm misreads a % or a \\, as in '{path}'; name another")
        config = call(["scontrol", "show", "config"], self._env)
        found = re.search(r"(?m)^ClusterName\s*=\s*(\S+)", config)
        self._folder.saved.cluster = found[1] if found else "slurm"

    def nodes(self) -> list[Node]:
        listed = call(["sinfo", "--Node", "--noheader", "--format=%N|%P|%T|%G"], self._env)
        nodes = {}
        for name, partition, state, gres in re.findall(r"(?m)^(.+)\|(.+)\|(.+)\|(.+)$", listed):
            wanted = (
                partition.rstrip("*") in self._partitions.split(",")
                if self._partitions
                else partition.endswith("*")
            )
            if wanted and (gpus := sum(map(int, _GPUS.findall(gres)))):
                trouble = state if _UNFIT.search(state) else ""
                nodes[name] = Node(name, gpus, trouble, busy=not state.startswith("idle"))
        return list(nodes.values())

    def job_text(self, job: Job) -> str:
        more = ["--mpi=pmix"] if job.test.uses_mpi else []
        more += [f"--container-image={self._image}"] if self._image else []
        return _JOB.format(
            id=self._folder.saved.id,
            name=job.name,
            nodes=",".join(job.nodes),
            count=len(job.nodes),
            gpus=job.test.gpus_per_node,
            minutes=math.ceil(job.test.limit_s / 60),
            script=job.test.script,
            more="".join(f"{shlex.quote(flag)} " for flag in more),
        )

    def start(self, job: Job, file: Path) -> None:
        words = ["sbatch", "--parsable", f"jobs/{file.name}"]
        answer = call(words, self._env, cwd=self._folder.path)
        if not (number := re.search(r"(?m)^\d+", answer)):
            raise ProgramError("sbatch gave no job's number")
        self._numbers[job.name] = number[0]

    def states(self, jobs: Sequence[Job]) -> dict[str, State]:
        listed = call(["squeue", "--noheader", *self._ours, "--format=%i|%T|%r"], self._env)
        live = {
            number: State(reason, reason in _NEVER_STARTS) if state == "PENDING" else State()
            for number, state, reason in re.findall(r"(?m)^(\d+)\|(\w+)\|(.*)$", listed)
        }
        numbers = ((job.name, self._numbers[job.name]) for job in jobs)
        return {name: live[number] for name, number in numbers if number in live}

    def collect(self, job: Job) -> None:
        if not any(self._folder.logs(job.name).iterdir()):
            self._folder.note(
                job.name, "it left no log: it was cancelled, or the nodes lack the folder"
            )

    def cancel(self) -> None:
        call(["scancel", *self._ours], self._env)
