"""What `cluster run` needs of a scheduler."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from llmsim._workflows.cluster.suite.plan import Job


class Node(NamedTuple):
    """A machine with GPUs."""

    name: str
    gpus: int
    trouble: str = ""
    """Why it takes no jobs, as in `drained`."""
    busy: bool = False


class State(NamedTuple):
    """Of a job that has not ended."""

    waiting: str = ""
    """Why it has not started; empty once it runs."""
    hopeless: bool = False


class Scheduler(Protocol):
    """It is made for one run, and touches no other's jobs. A refusal is a ProgramError."""

    suffix: str
    """Of a job's file."""
    patience_s: float
    """For a job to start."""
    where: str
    """In which it looks for nodes, for messages."""

    def connect(self) -> None:
        """Find the cluster, and put its name in the folder."""

    def nodes(self) -> list[Node]:
        """Those that have GPUs."""

    def job_text(self, job: Job) -> str:
        """The job's file."""

    def start(self, job: Job, file: Path) -> None:
        """Submit it."""

    def states(self, jobs: Sequence[Job]) -> dict[str, State]:
        """By their names, those that have not ended."""

    def collect(self, job: Job) -> None:
        """See that its logs are in the folder."""

    def cancel(self) -> None:
        """End all the run's jobs, also those of an earlier process."""
