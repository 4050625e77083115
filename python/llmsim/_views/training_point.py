"""One layout of a training run, and what failures take from it."""

from dataclasses import dataclass
from typing import Any, Literal

LAYOUT_KEYWORDS = (
    *("tp", "cp", "pp", "dp", "ep"),
    *("virtual_stages", "micro_batch", "sharding", "recompute"),
)


@dataclass(frozen=True)
class StepParts:
    """The parts that make up a step. Communication counts where computing does not hide it."""

    compute_s: float
    """Forward, backward and recomputation on the slowest stage."""
    tp_communication_s: float
    cp_communication_s: float
    ep_communication_s: float
    pp_communication_s: float
    dp_communication_s: float
    bubble_s: float
    optimizer_s: float
    overhead_s: float
    """Waiting for the host and for slow ranks."""


@dataclass(frozen=True)
class TrainingMemory:
    """The memory of the fullest rank. The first five parts fit within `capacity_bytes`."""

    weight_bytes: int
    gradient_bytes: int
    optimizer_bytes: int
    activation_bytes: int
    runtime_bytes: int
    """The driver's context and communication buffers."""
    capacity_bytes: int


@dataclass(frozen=True)
class TrainingPoint:
    """One layout's steady state, without failures."""

    gpus: int
    """`tp x cp x pp x dp`; `ep` reuses them."""
    tp: int
    cp: int
    pp: int
    dp: int
    ep: int
    virtual_stages: int
    """Chunks of layers on each pipeline rank; 1 is plain 1F1B."""
    micro_batch: int
    sharding: Literal["none", "zero1", "zero2", "fsdp"]
    recompute: Literal["none", "selective", "full"]
    step_s: float
    low_step_s: float | None
    """With `high_step_s`, the 80% interval. None for a framework that was never calibrated."""
    high_step_s: float | None
    tok_s_per_gpu: float
    mfu: float
    """The model's FLOPs over the dense peak of the training precision: 0.4 is 40%."""
    days: float | None
    """None without a token budget, as are `kwh` and `usd`."""
    kwh: float | None
    """At the facility's meter. None if the GPU's TDP is unknown."""
    usd: float | None
    """None when the system has no price."""
    parts: StepParts
    memory: TrainingMemory
    projected: bool
    """From shares of the datasheet, as by `roofline`, and not from measured software."""


@dataclass(frozen=True)
class Failures:
    """What failures take from a run that saves checkpoints as often as is best."""

    mtbf_s: float
    """Mean time between failures of the whole run."""
    checkpoint_interval_s: float
    useful_share: float
    """Of the wall time. 0 if the run fails faster than it can restart."""
    days: float | None
    """Failures included. None without a token budget or without progress, as are the others."""
    kwh: float | None
    usd: float | None


def wrap_training_point(point: dict[str, Any]) -> TrainingPoint:
    """The core's point as a result."""
    parts, memory = StepParts(**point.pop("parts")), TrainingMemory(**point.pop("memory"))
    return TrainingPoint(**point, parts=parts, memory=memory)


def training_row(point: TrainingPoint, price_estimated: bool) -> dict[str, Any]:
    """The keys of a point, with those of its parts and its memory spread among them."""
    row = dict(vars(point))
    parts, memory = vars(row.pop("parts")), vars(row.pop("memory"))
    return {**row, "price_estimated": price_estimated, **parts, **memory}


def step_interval(point: TrainingPoint) -> tuple[float, float] | None:
    """The 80% interval of the step."""
    low, high = point.low_step_s, point.high_step_s
    return None if low is None or high is None else (low, high)
