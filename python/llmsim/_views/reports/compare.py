"""What one reads of a comparison: the ratio, both sides, the waterfall and the Shapley factors."""

import math
from collections.abc import Iterator

from llmsim._base import wording
from llmsim._schema.point import Point
from llmsim._schema.studies import Comparison, Side, WaterfallStep
from llmsim._views.blocks import Block, Table
from llmsim._views.side import (
    assumptions_table,
    compared_unit,
    placed,
    rests_on_estimate,
    sides_note,
)


def compare_report(result: Comparison) -> Iterator[Block]:
    """The blocks of the report."""
    unit = compared_unit(result)
    yield f"{verdict(result)}."
    yield _sides_table(result, unit)
    if result.software_factors:
        yield _software_table(result)
    elif result.waterfall:
        yield _waterfall_table(result, unit)
        yield _shapley_table(result)
        yield _mixtures(result)
    else:
        yield "The scenarios differ in nothing that counts here."
    if result.assumptions:
        yield assumptions_table(result.assumptions)


def verdict(result: Comparison) -> str:
    """The ratio, and which way it goes."""
    ratio = wording.flagged(wording.times(result.ratio), rests_on_estimate(result))
    text = f"B over A is {ratio} per {'GPU' if result.per == 'gpu' else result.per}"
    sides = {"A": result.a.point, "B": result.b.point}
    projected = " and ".join(name for name, point in sides.items() if point and point.projected)
    return f"{text}, with {projected} as projected" if projected else text


def amount(side: Side | WaterfallStep, result: Comparison) -> str:
    """A throughput, marked if it rests on an estimated price."""
    estimated = result.per == "dollar" and side.price_estimated
    return wording.flagged(wording.figure(side.throughput), estimated)


def _sides_table(result: Comparison, unit: str) -> Table:
    sides = {"A": result.a, "B": result.b}
    serves = isinstance(result.a.point, Point)
    rows = [
        (name, side.title, amount(side, result), *_service(side), placed(side.point))
        for name, side in sides.items()
        if side.point
    ]
    return Table(
        "The sides, each in its best layout",
        ("", "scenario", unit, *("tok/s\n/user", "engine") * serves, "layout"),
        f"<~>{'><' * serves}~",
        rows,
        sides_note(sides.values()),
    )


def _service(side: Side) -> tuple[str, ...]:
    point = side.point
    return (wording.figure(point.tok_s_per_user), point.engine) if isinstance(point, Point) else ()


def _waterfall_table(result: Comparison, unit: str) -> Table:
    start = result.a.point
    rows = [("A", "", amount(result.a, result), placed(start) if start else "")]
    rows += [
        (" + ".join(s.causes), wording.times(s.factor), amount(s, result), placed(s.point))
        for s in result.waterfall
    ]
    return Table(
        "Waterfall from A to B",
        ("taken from B", "factor", unit, "best layout after the step"),
        "~>>~",
        rows,
        note="These factors depend on the order, which --order changes.",
    )


def _shapley_table(result: Comparison) -> Table:
    differing = [cause for step in result.waterfall for cause in step.causes]
    rows = [
        (
            cause,
            wording.times(result.factors[cause]),
            f"{result.shares[cause]:z.1%}" if result.shares else "",
        )
        for cause in sorted(differing, key=lambda cause: -result.factors[cause])
    ]
    return Table(
        "Shapley factors, which average over all orders",
        ("cause", "factor", "share"),
        "<>>",
        rows,
        note="They multiply to the ratio, and a share is of its logarithm. "
        "A cause that does not differ has a factor of 1.",
    )


def _software_table(result: Comparison) -> Table:
    factors = result.software_factors
    return Table(
        "Only the software differs: its Shapley factors",
        ("cause", "factor", "what it is"),
        "<>~",
        [
            (cause, wording.times(factors[cause]), wording.SOFTWARE_CAUSES[cause])
            for cause in sorted(factors, key=lambda cause: -abs(math.log(factors[cause])))
        ],
        note="They multiply to the ratio.",
    )


def _mixtures(result: Comparison) -> str:
    searched = f"Of {wording.counted(result.mixtures, 'mixture')} of A and B that were searched"
    if not result.infeasible_mixtures:
        return f"{searched}, none was infeasible."
    return (
        f"{searched}, {result.infeasible_mixtures:,} had no feasible point. Where an order passes "
        "through one, the causes on the way to the next feasible mixture share that jump equally "
        "in the Shapley factors, and are one step in the waterfall."
    )
