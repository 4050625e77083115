"""Points and fleets as rows and in words, and the best among them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from llmsim._schema.point import Point

if TYPE_CHECKING:
    from llmsim._schema.plan import Fleet
    from llmsim._schema.training import TrainingPoint

_LABELS = {
    "tp": "TP",
    "attention_dp": "ADP",
    "decode_cp": "DCP",
    "prefill_cp": "PCP",
    "ep": "EP",
    "pp": "PP",
}
_SIGNS = {
    "→": "→ goes from prefill to decode",
    "ADP": "ADP is attention DP",
    "DCP": "DCP splits a KV cache by position",
    "PCP": "PCP slices a prompt",
    "*": "* overlaps two micro-batches",
    "!": "! cannot run on its engine",
}


def interval(point: Point | Fleet, key: str) -> tuple[float, float] | None:
    """The 80% interval of one figure, such as `ttft_ms`."""
    low, high = getattr(point, f"low_{key}"), getattr(point, f"high_{key}")
    return None if low is None else (low, high)


def point_row(point: Point) -> dict[str, Any]:
    """The keys of a point, without those that an estimate adds."""
    return {key.name: getattr(point, key.name) for key in fields(Point)}


def interactivity(point: Point) -> float:
    """Tokens a second for each user, or 0 where one output token leaves that undefined."""
    return point.tok_s_per_user or 0


def best_point(
    points: Iterable[Point], min_tok_s_per_user: float, key: str = "output_tok_s_per_gpu"
) -> Point | None:
    """The point with the most of the figure `key` among those at least this interactive."""
    return max(
        (point for point in points if interactivity(point) >= min_tok_s_per_user),
        key=lambda point: getattr(point, key),
        default=None,
    )


def fleet_row(fleet: Fleet) -> dict[str, Any]:
    """A fleet's keys for a flat table, with the tails of its replay, if any, in place of it."""
    row = dict(vars(fleet))
    if replay := row.pop("replay"):
        row["p99_ttft_ms"] = replay.ttft_ms.p99
        row["p99_tpot_ms"] = replay.tpot_ms and replay.tpot_ms.p99
    return row


def training_row(point: TrainingPoint, price_estimated: bool) -> dict[str, Any]:
    """The keys of a point, with those of its parts and its memory spread among them."""
    row = dict(vars(point))
    parts, memory = vars(row.pop("parts")), vars(row.pop("memory"))
    return {**row, "price_estimated": price_estimated, **parts, **memory}


def trained_unit(point: Point | TrainingPoint | None, tokens: str = "tok") -> str:
    """What a point's throughput counts: `tokens`, unless its model lists a sample's operators."""
    return "samples" if getattr(point, "samples_per_s", None) else tokens


def step_interval(point: TrainingPoint) -> tuple[float, float] | None:
    """The 80% interval of the step."""
    low, high = point.low_step_s, point.high_step_s
    return None if low is None or high is None else (low, high)


def layout_text(point: Point | Fleet) -> str:
    """The degrees above 1, as in `TP2 ADP8 EP16`; if disaggregated, `prefill → decode`."""
    decode = _degrees(point, "")
    return decode if point.mode == "aggregated" else f"{_degrees(point, 'prefill_')} → {decode}"


def signs_in(layouts: Sequence[str]) -> list[str]:
    """What each sign that occurs in these layouts means."""
    return [meaning for sign, meaning in _SIGNS.items() if any(sign in each for each in layouts)]


def workers_text(point: Point) -> str:
    """The layout with each pool's count of workers, as in `3x TP4 → 2x ADP8 EP8`."""
    decode = f"{point.dp}x {_degrees(point, '')}"
    if point.mode == "aggregated":
        return decode
    return f"{point.choices['prefill_dp']}x {_degrees(point, 'prefill_')} → {decode}"


def training_layout(point: TrainingPoint) -> str:
    """The degrees above 1, as in `TP8 CP2 PP8 DP4`."""
    degrees = {key: getattr(point, key) for key in ("tp", "cp", "pp", "dp", "ep")}
    return " ".join(f"{key.upper()}{n}" for key, n in degrees.items() if n > 1) or "TP1"


def gpu_arithmetic(point: Point | Fleet) -> str:
    """Workers times their GPUs, as in `8 = 2x4` and `32 = 3x4 prefill + 5x4 decode`."""
    gpus = point.gpus if isinstance(point, Point) else point.gpus_used
    if point.mode == "aggregated":
        return f"{gpus} = {_workers(point, '')}"
    return f"{gpus} = {_workers(point, 'prefill_')} prefill + {_workers(point, '')} decode"


def _pool(point: Point | Fleet, prefix: str) -> dict[str, Any]:
    """A pool's degrees, under keys without the prefix."""
    keys = vars(point) | point.choices
    reads = bool(prefix) or point.mode == "aggregated"
    return {key: keys[prefix + key] for key in ("tp", "attention_dp", "ep", "pp", "dp")} | {
        "decode_cp": 1 if prefix else keys.get("decode_cp", 1),
        "prefill_cp": keys.get("prefill_cp", 1) if reads else 1,
        "overlap": keys.get(prefix + "overlap"),
    }


def _degrees(point: Point | Fleet, prefix: str) -> str:
    pool = _pool(point, prefix)
    words = [f"{label}{pool[key]}" for key, label in _LABELS.items() if pool[key] > 1]
    return (" ".join(words) or "TP1") + ("*" if pool["overlap"] else "")


def _workers(point: Point | Fleet, prefix: str) -> str:
    pool = _pool(point, prefix)
    gpus = math.prod(pool[key] for key in ("tp", "attention_dp", "pp", "prefill_cp"))
    return f"{pool['dp']}x{gpus}"
