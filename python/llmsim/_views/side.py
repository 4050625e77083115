"""One side of a comparison, and what its scenario assumes."""

from collections.abc import Iterable

from llmsim._base import wording
from llmsim._schema.point import Point
from llmsim._schema.question import Assumption
from llmsim._schema.studies import Comparison, Side, Study, StudyRow
from llmsim._schema.training import TrainingPoint
from llmsim._views.blocks import Table
from llmsim._views.measures import measure_for
from llmsim._views.points import layout_text, signs_in, trained_unit, training_layout
from llmsim._views.terms import limits_text


def tok_s_per_gpu(point: Point | TrainingPoint) -> float:
    """Output tokens, or trained ones."""
    return point.output_tok_s_per_gpu if isinstance(point, Point) else point.tok_s_per_gpu


def sides_note(sides: Iterable[Side]) -> str:
    """The limits on TTFT and the signs in the layouts, of those sides that serve."""
    served = [(side, side.point) for side in sides if isinstance(side.point, Point)]
    if not served:
        return ""
    limits = dict.fromkeys(limits_text(side.max_ttft_ms) for side, _ in served)
    signs = signs_in([layout_text(point) for _, point in served])
    key = f" In layouts, {'; '.join(signs)}." if signs else ""
    return f"Searched with {', and with '.join(limits)}.{key}"


def placed(point: Point | TrainingPoint) -> str:
    """The layout, as in `TP8 PP2 on 16 GPUs`."""
    layout = layout_text(point) if isinstance(point, Point) else training_layout(point)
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


def rests_on_estimate(result: Comparison) -> bool:
    """Whether the ratio has an estimated purchase price in it."""
    return result.per == "dollar" and (result.a.price_estimated or result.b.price_estimated)


def compared_unit(result: Comparison) -> str:
    """Of its throughputs, as in `tok/s/GPU` and `samples/$`."""
    counted, _, per = measure_for(result.per).unit.partition("/")
    return f"{trained_unit(result.a.point, counted)}/{per}"


def claims(study: Study) -> dict[str, list[StudyRow]]:
    """By claim, its row as projected, if it has one, and then its other row."""
    grouped: dict[str, list[StudyRow]] = {}
    for row in study.rows:
        grouped.setdefault(row.claim, []).append(row)
    return grouped
