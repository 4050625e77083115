"""Settles the unit of a trace's times, where they are bare numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from llmsim._base.errors import InputError


class Unit(NamedTuple):
    """A unit of time."""

    name: str
    seconds: float


SECONDS = Unit("seconds", 1)
MILLISECONDS = Unit("milliseconds", 1e-3)
_SPELLINGS = {
    SECONDS: "s sec secs",
    MILLISECONDS: "ms msec millis",
    Unit("microseconds", 1e-6): "us µs μs usec micros",
    Unit("nanoseconds", 1e-9): "ns nsec nano nanos",
    Unit("minutes", 60): "min mins",
    Unit("hours", 3600): "h hr hrs",
    Unit("days", 86_400): "d",
}
UNITS = {
    word: unit
    for unit, words in _SPELLINGS.items()
    for word in (*words.split(), unit.name, unit.name[:-1])
}
_UNIX_SECONDS = (1e9, 4e9)  # 2001 to 2096.
SPREADSHEET_DAYS = (43_831, 51_136)  # 2020 to 2040, as a spreadsheet counts days.


class Format(NamedTuple):
    """A published format, which documents its unit."""

    name: str
    unit: Unit
    sure: bool = True
    """False if the file has only such column names as other files have too."""


def unit_of_flag(text: object) -> Unit:
    """The unit that `--time-unit` names."""
    if (unit := UNITS.get(str(text).strip().lower())) is None:
        raise InputError(f"--time-unit: {text!r} must be one of ns, us, ms, s, min, h, d")
    return unit


def split_unit(column: str) -> tuple[str, Unit | None]:
    """A column's name without its unit, and that unit, as from `arrival_time_(ms)`."""
    words = [word for word in re.findall(r"[^\W_]+", column) if word not in ("in", "utc")]
    unit = UNITS.get(words[-1]) if len(words) > 1 else None
    return "_".join(words[:-1] if unit else words), unit


def unix_unit(first: float) -> Unit | None:
    """The unit in which a number is a Unix time of this century, if there is one."""
    low, high = _UNIX_SECONDS
    fine = (unit for unit in _SPELLINGS if unit.seconds <= 1)
    return next((unit for unit in fine if low <= first * unit.seconds < high), None)


def settle_unit(times: Sequence[float], known: Format | None) -> tuple[Unit, str] | None:
    """The unit and the reason for it. None if the times have two likely readings."""
    first, last = min(times), max(times)
    if unit := unix_unit(first):
        return unit, "as they are Unix times"
    if known and known.unit == SECONDS:
        return SECONDS, f"as in {known.name}'s format"
    if SPREADSHEET_DAYS[0] < first < last < min(first + 31, SPREADSHEET_DAYS[1]):
        return None
    mean_gap = (last - first) / max(1, len(times) - 1)
    if first < last and _too_dense_for_milliseconds(times, mean_gap):
        dense = SECONDS, "as they are too close together for milliseconds"
        return None if known and known.sure else dense
    if known and (known.sure or 100 <= mean_gap < 100_000):  # From 0.01 to 10 requests a second.
        return known.unit, f"as in {known.name}'s format"
    return None


def _too_dense_for_milliseconds(times: Sequence[float], mean_gap: float) -> bool:
    """In milliseconds, over 500 would arrive a second, or all in one second at over 50."""
    if mean_gap < 2 or (mean_gap <= 20 and mean_gap * (len(times) - 1) <= 1000):
        return True
    # Few logs split a millisecond, so fractions need less evidence. The median passes over lulls.
    fractions = any(time % 1 for time in times)
    return fractions and median_low(b - a for a, b in pairwise(sorted(times)) if b > a) < 10
