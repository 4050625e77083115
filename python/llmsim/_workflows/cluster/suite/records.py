"""What a run of the tests gives."""

from dataclasses import dataclass, field

from llmsim._base import records, wording
from llmsim._schema.cluster import Scorecard
from llmsim._workflows.cluster.records import Regression

_METRICS = {
    "fp8_tflops": "FP8 TFLOP/s",
    "bf16_tflops": "BF16 TFLOP/s",
    "hbm_tb_per_s": "TB/s from HBM",
    "node_all_reduce_gb_per_s": "GB/s among its own GPUs",
    "pair_all_reduce_gb_per_s": "GB/s with its better neighbour",
}


@dataclass(frozen=True)
class SuiteJob(records.Record):
    """One run of one test."""

    name: str
    """Also that of its file in `jobs/`, and of its folder in `logs/`."""
    test: str
    repeat: int
    nodes: tuple[str, ...]
    command: str
    """What it times."""
    likely_s: float
    status: str
    """`planned`, `passed` or `failed`."""
    reason: str | None = None
    """Why it failed."""


@dataclass(frozen=True)
class Outlier(records.Record):
    """A GPU or a node that is out of line."""

    node: str
    gpu: str | None
    """Its index and the start of its UUID. None for the whole node."""
    metric: str
    measured: float
    usual: float
    """The median of the others or, for ECC errors, the limit."""
    shortfall: float | None
    """As a share of that median."""

    def name(self) -> str:
        """The node, and the GPU if it is one."""
        return f"{self.node} {self.gpu}" if self.gpu else self.node

    def __str__(self) -> str:
        name = self.name()
        measured, usual = wording.figure(self.measured), wording.figure(self.usual)
        if self.shortfall is None:
            return f"{name} has {measured} ECC errors an hour, and {self.usual:g} are allowed"
        return (
            f"{name} is {self.shortfall:.0%} slow: {measured} {_METRICS[self.metric]}, "
            f"against the others' {usual}"
        )


@dataclass(frozen=True)
class SuiteRun(records.Record):
    """A run of the tests on a cluster."""

    action: str
    """`planned` by a dry run, `ran` or `cleaned`."""
    system: str
    gpus: int
    level: str
    on: str
    folder: str | None
    jobs: tuple[SuiteJob, ...] = field(default=(), repr=False)
    skipped: tuple[str, ...] = ()
    """Each test that cannot run here, and why."""
    likely_s: float | None = None
    """Without any wait in a queue."""
    likely_usd: float | None = None
    """In a dry run of `provision`, at the catalogue's rental price."""
    most_usd: float | None = None
    """The same if every job hangs."""
    outliers: tuple[Outlier, ...] = ()
    scorecard: Scorecard | None = None
    """None if nothing could be scored."""
    recorded: str | None = None
    """As whom, and in which database."""
    regressions: tuple[Regression, ...] = ()
    errors: tuple[str, ...] = ()
    """What kept the run from being scored, recorded or destroyed."""
