"""The `compare` command."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InfeasibleError
from llmsim._base.frames import to_frame
from llmsim._base.keywords import (
    Count,
    PathLike,
    Settings,
    encode_keywords,
    encode_settings,
    with_ignored_keys,
)
from llmsim._commands.question import hub_ids_in
from llmsim._readers.hub import fetch_config
from llmsim._views.charts.saving import check_chart_file, draw_and_save, render_svg
from llmsim._views.point import Point
from llmsim._views.side import Assumption, Side, shortfall, wrap_point, wrap_side
from llmsim._views.training_point import TrainingPoint

if TYPE_CHECKING:
    import altair
    import pandas


@dataclass(frozen=True)
class WaterfallStep:
    """A step from A towards B."""

    causes: tuple[str, ...]
    """Several when the mixtures between them are infeasible."""
    factor: float
    throughput: float
    """After the step, as a side's is."""
    point: Point | TrainingPoint = field(repr=False)
    """The best after the step."""
    price_estimated: bool


@dataclass(frozen=True)
class Comparison:
    """The throughput of B over that of A, and its causes."""

    ratio: float
    per: str
    """`gpu`, `dollar` or `megawatt`."""
    a: Side
    b: Side
    factors: dict[str, float] = field(hash=False)
    """By cause, its Shapley factor. They multiply to `ratio`."""
    shares: dict[str, float] = field(hash=False, repr=False)
    """By cause, the logarithm of its factor over that of `ratio`. Empty if `ratio` is 1."""
    waterfall: tuple[WaterfallStep, ...] = field(repr=False)
    """From A to B, through the causes that differ."""
    mixtures: int
    """Of the two scenarios, each searched. A and B are among them."""
    infeasible_mixtures: int
    assumptions: tuple[Assumption, ...] = field(repr=False)
    software_factors: dict[str, float] = field(hash=False, repr=False)
    """If the sides differ only in that one is a projection: `ratio`, split by part of software."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each cause, with its Shapley factor and share."""
        return to_frame(cause_rows(self), Comparison).astype({"share": float})

    def plot(self, path: PathLike | None = None) -> "altair.LayerChart":
        """The Altair waterfall, also saved if a path ends in `.svg`, `.png` or `.html`."""
        from llmsim._views.charts.waterfall import waterfall_chart

        return draw_and_save(lambda: waterfall_chart(self), path)

    def _repr_html_(self) -> str:
        from llmsim._views.blocks import to_html
        from llmsim._views.reports.compare import compare_report

        return render_svg(self.plot()) + to_html(compare_report(self), chart_svg="")


def rests_on_estimate(result: Comparison) -> bool:
    """Whether the ratio has an estimated purchase price in it."""
    return result.per == "dollar" and (result.a.price_estimated or result.b.price_estimated)


def cause_rows(result: Comparison) -> list[dict[str, Any]]:
    """The rows of the CSV."""
    common = {"ratio": result.ratio, "per": result.per}
    return [
        {"cause": cause, "factor": factor, "share": result.shares.get(cause)}
        | common
        | {"price_estimated": rests_on_estimate(result)}
        for cause, factor in result.factors.items()
    ]


def compare(
    a: PathLike,
    b: PathLike,
    *,
    per: str = "gpu",
    order: str | Iterable[str] | None = None,
    set: Settings | None = None,
    ignore_key: str | Iterable[str] | None = None,
    threads: Count | None = None,
    plot: PathLike | None = None,
    progress: Callable[[float], object] | None = None,
) -> Comparison:
    """Split the throughput of scenario B over that of scenario A into its causes.

    Args:
        a: With `b`, one of `scenario_names()` or a path. Both serve, or both train.
        per: `"gpu"`, `"dollar"`, or `"megawatt"`, which `"watt"` stands for too.
        order: The causes that the waterfall takes first, such as `"precision"`.
        set: Changes to both sides: to a field, or with `scenario.` to a keyword.
        plot: A file for the waterfall, ending in `.svg`, `.png` or `.html`.
        progress: Told the share of the searches that is done. If it raises, they stop.

    Raises:
        InputError: An argument or a file cannot be used.
        InfeasibleError: A side has no feasible point.
    """
    set = with_ignored_keys(set, ignore_key)
    keywords = encode_keywords(locals(), "plot", "progress")
    if isinstance(order, str):
        keywords["order"] = [order]
    if plot is not None:
        check_chart_file(plot)
    settings = encode_settings(set)
    for name in ("a", "b"):
        file = _core.scenario({"scenario": keywords.get(name, "")}, settings)
        for key, hub_id in hub_ids_in(file).items():
            keywords[f"{name}_{key}"] = fetch_config(hub_id, f"{keywords[name]}: {key}")
    result = _wrap(_core.compare(keywords, settings, progress))
    if plot is not None:
        result.plot(plot)
    return result


def _wrap(answer: dict[str, Any]) -> Comparison:
    a, b = wrap_side(answer.pop("a")), wrap_side(answer.pop("b"))
    failed = [
        replace(
            side.infeasible,
            reason=f"in {side.scenario}, {shortfall(side)}",
            fix=f"{side.infeasible.fix.rstrip('.')} (here, a flag is a key of the scenario)",
        )
        for side in (a, b)
        if side.infeasible
    ]
    if failed:
        raise InfeasibleError(*failed)
    del answer["trains"]
    answer["waterfall"] = tuple(map(_wrap_step, answer["waterfall"]))
    answer["assumptions"] = tuple(Assumption(**each) for each in answer["assumptions"])
    return Comparison(**answer, a=a, b=b)


def _wrap_step(step: Mapping[str, Any]) -> WaterfallStep:
    side = step["side"]
    point = wrap_point(side["point"])
    return WaterfallStep(
        step["causes"], step["factor"], side["throughput"], point, side["price_estimated"]
    )
