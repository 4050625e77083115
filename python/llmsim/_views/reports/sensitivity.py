"""What one reads of a sensitivity: a tornado of bars, and the prices at which systems tie."""

from collections.abc import Iterator

from llmsim._base import wording
from llmsim._base.wording import dollars, figure, flagged
from llmsim._schema.money import Sensitivity, Swing
from llmsim._views.blocks import Block, Bullets, Table
from llmsim._views.terms import limits_text

_LONGEST_BAR = 16


def sensitivity_report(result: Sensitivity) -> Iterator[Block]:
    """The blocks of the report."""
    point = result.point
    cost = flagged(dollars(point.usd_per_m_output_tokens), point.price_estimated)
    speed = (
        "" if point.tok_s_per_user is None else f"{figure(point.tok_s_per_user)} tok/s/user and "
    )
    text = (
        f"{result.model}, {wording.lengths(result.isl, result.osl)}, "
        f"{limits_text(result.max_ttft_ms, result.min_tok_s_per_user)}. "
        f"At best, {point.system} costs "
        f"{cost} per million output tokens, with {speed}TTFT {wording.duration(point.ttft_ms)}; "
        f"the owner is {result.owner}."
    )
    text = wording.headline(text, point.projected)
    yield text + (f" What moves that most is {result.swings[0].input}." if result.swings else "")
    yield _tornado_table(result)
    if result.ties:
        yield _ties_table(result)
    yield Bullets("Assumptions", result.assumptions)


def ends(swing: Swing) -> tuple[float | None, float | None]:
    """The costs with the input lowered and raised."""
    return swing.lowered_usd_per_m_output_tokens, swing.raised_usd_per_m_output_tokens


def moves(result: Sensitivity) -> tuple[str, str]:
    """As in `20% lower` and `20% higher`."""
    return f"{result.change * 100:g}% lower", f"{result.change * 100:g}% higher"


def _tornado_table(result: Sensitivity) -> Table:
    base = result.point.usd_per_m_output_tokens or 0
    costs = [cost for swing in result.swings for cost in ends(swing) if cost is not None]
    step = max((abs(cost - base) for cost in costs), default=0) / _LONGEST_BAR or 1

    def cell(cost: float | None) -> str:
        return "infeasible" if cost is None else f"{dollars(cost)} {cost / (base or 1) - 1:+6.1%}"

    def bar(swing: Swing, side: int) -> str:
        """From the axis outwards. If both ends lie on this side, the shorter covers the longer."""
        lengths = sorted(
            (max(0, round(side * (cost - base) / step)), mark)
            for cost, mark in zip(ends(swing), "-+", strict=True)
            if cost is not None
        )
        drawn = ""
        for length, mark in lengths:
            drawn = drawn.ljust(length, mark)
        return drawn

    rows = [
        (swing.input, *map(cell, ends(swing)), bar(swing, -1)[::-1], bar(swing, 1))
        for swing in result.swings
    ]
    return Table(
        wording.priced_name("Cost of a million output tokens", result.point.price_estimated),
        ("input", *moves(result), "cheaper", "dearer"),
        "~>>><",
        rows,
        "A bar of - is the input lowered, and of + raised. Utilisation stops at 100% and PUE at 1. "
        "A change to the hardware, the lengths or the limits is searched again.",
    )


def _ties_table(result: Sensitivity) -> Table:
    first = result.point
    rows = [
        (
            wording.priced_name(tie.system, tie.point.price_estimated),
            figure(tie.point.output_tok_s_per_gpu),
            dollars(tie.point.usd_per_m_output_tokens),
            dollars(tie.current_usd_per_gpu_hour),
            dollars(tie.usd_per_gpu_hour),
            dollars(tie.server_usd) or "none",
        )
        for tie in result.ties
    ]
    headers = (
        *("system", "tok/s\n/GPU", "now, /M\noutput", "now,\n/GPU-hour"),
        *("ties at,\n/GPU-hour", "or for a\nserver or rack"),
    )
    name = wording.priced_name(first.system, first.price_estimated)
    note = f"Below those prices a system's tokens cost less than those of {first.system}."
    if any(tie.server_usd is None for tie in result.ties):
        note += " None: not even a free server would tie, or none is bought."
    return Table(f"Prices that tie with {name}", headers, "~>>>>>", rows, note)
