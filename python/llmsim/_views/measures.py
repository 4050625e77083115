"""What a frontier's throughput is divided by: a GPU, a dollar or a megawatt."""

from collections.abc import Sequence
from typing import NamedTuple

from llmsim._base.errors import InputError, warn
from llmsim._base.wording import priced_name
from llmsim._schema.point import Point
from llmsim._views.points import interval


class Measure(NamedTuple):
    """A figure of a point by which systems are ranked."""

    key: str
    unit: str
    noun: str
    title: str
    """Of a chart's axis."""
    needs: str = ""
    """What a system must have for the figure, and how to give it."""

    def of(self, point: Point) -> float:
        """The figure, or 0 where the point lacks it."""
        return getattr(point, self.key) or 0

    def name_of(self, point: Point) -> str:
        """The point's system, marked if this figure rests on an estimated price."""
        return priced_name(point.system, point.price_estimated and self is _MEASURES["dollar"])

    def interval(self, point: Point) -> tuple[float, float] | None:
        """The 80% interval of throughput, in this measure's unit."""
        ends = interval(point, "output_tok_s_per_gpu")
        scale = self.of(point) / point.output_tok_s_per_gpu
        return None if ends is None else (ends[0] * scale, ends[1] * scale)


_MEASURES = {
    "gpu": Measure(
        "output_tok_s_per_gpu", "tok/s/GPU", "throughput", "Throughput (output tokens/s per GPU)"
    ),
    "dollar": Measure(
        "output_tokens_per_usd",
        "tokens/$",
        "output per dollar",
        "Output tokens per dollar",
        "a price, as from --set costs.server_usd=250000",
    ),
    "megawatt": Measure(
        "output_tok_s_per_mw",
        "tok/s/MW",
        "throughput per megawatt",
        "Throughput (output tokens/s per facility megawatt)",
        "a TDP, as from --set gpu.tdp=700W",
    ),
}


def measure_for(per: str) -> Measure:
    """The measure that `--per` names."""
    if not isinstance(per, str) or per not in _MEASURES:
        raise InputError(f"--per: {per!r} must be one of {', '.join(_MEASURES)}")
    return _MEASURES[per]


def measurable(points: Sequence[Point], per: str) -> tuple[Point, ...]:
    """The points that have the figure. Warns of the systems that lack it."""
    measure = measure_for(per)
    kept = tuple(point for point in points if measure.of(point))
    if lacking := ", ".join(dict.fromkeys(p.system for p in points if not measure.of(p))):
        if not kept:
            raise InputError(f"--per {per}: {lacking} would need {measure.needs}")
        warn(f"--per {per} leaves out {lacking}, for want of {measure.needs}")
    return kept
