"""One side of a comparison, and what its scenario assumes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from llmsim._base import wording
from llmsim._base.errors import Infeasible
from llmsim._views.blocks import Table
from llmsim._views.point import Point
from llmsim._views.terms import limits_text
from llmsim._views.training_point import TrainingPoint, wrap_training_point


@dataclass(frozen=True)
class Side:
    """A scenario's best point within its limits, or why it has none."""

    scenario: str
    """Its catalogue name or its path."""
    title: str
    throughput: float | None
    """Tokens for a GPU-second, a dollar or a megawatt-second; output tokens when serving."""
    point: Point | TrainingPoint | None = field(repr=False)
    infeasible: Infeasible | None
    best_tok_s_per_user: float | None
    """The most that a side which misses its limits reaches, within that on TTFT if it can."""
    price_estimated: bool
    """No purchase price is public, so a throughput per dollar rests on an estimate."""
    settings: tuple[str, ...] = field(repr=False)
    """As PATH=VALUE. With them as `set`, the scenario gives this side."""
    max_ttft_ms: float | None
    """The limit on the mean TTFT that was in force; None with none, and in training."""


@dataclass(frozen=True)
class Assumption:
    """A value that a scenario's sources do not state."""

    path: str
    """As `set` takes it."""
    title: str
    value: str
    source: str
    sweep: tuple[str, ...]
    """Other values worth a look."""


def wrap_point(point: dict[str, Any]) -> Point | TrainingPoint:
    """The core's point, of either kind, as a result."""
    return wrap_training_point(point) if "step_s" in point else Point(**point)


def wrap_side(side: Mapping[str, Any]) -> Side:
    """The core's side as a result."""
    point = side["point"] and wrap_point(side["point"])
    infeasible = side["infeasible"] and Infeasible(**side["infeasible"])
    return Side(**{**side, "point": point, "infeasible": infeasible})


def tok_s_per_gpu(point: Point | TrainingPoint) -> float:
    """Output tokens, or trained ones."""
    return point.output_tok_s_per_gpu if isinstance(point, Point) else point.tok_s_per_gpu


def ttft_limits(sides: Iterable[Side]) -> str:
    """A sentence on the limits that held for those sides that serve; empty if none does."""
    limits = dict.fromkeys(limits_text(s.max_ttft_ms) for s in sides if isinstance(s.point, Point))
    return f"Searched with {', and with '.join(limits)}." if limits else ""


def placed(point: Point | TrainingPoint) -> str:
    """The layout, as in `TP8 PP2 on 16 GPUs`."""
    layout = wording.layout(point) if isinstance(point, Point) else wording.training_layout(point)
    return f"{layout} on {wording.counted(point.gpus, 'GPU')}"


def shortfall(side: Side) -> str:
    """Why a side has no point, and the best interactivity that it reaches."""
    reason = side.infeasible.reason.rstrip(".") if side.infeasible else ""
    best = f"{wording.figure(side.best_tok_s_per_user)} tokens/s/user"
    if side.best_tok_s_per_user is None or best in reason:
        return reason
    return f"{reason}; it reaches {best} at best"


def assumptions_table(assumptions: Iterable[Assumption], title: str = "Assumptions") -> Table:
    """Each value with its source, and the path by which to change it."""
    return Table(
        title,
        ("what, and its path for --set", "value", "source"),
        "~<~",
        [(f"{each.title}\n  {each.path}", each.value, each.source) for each in assumptions],
    )
