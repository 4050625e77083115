"""Reads times of day, and puts those that have no date on one line of time."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

HOUR = 3600
DAY = 24 * HOUR
_SLACK = HOUR  # A log that is written as requests end is out of order by less than this.

_CLOCK = re.compile(
    r"(?:(\d{1,5}) days?,? )?(\d\d?)(?:[:h]([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?|h)?"
    r"\s*(?:([ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?",
    re.IGNORECASE,
)


def clock_seconds(cell: str) -> float | None:
    """The seconds since midnight of `14:05:09.25`, `2pm` or `14h`. None for other text."""
    if not (parts := _CLOCK.fullmatch(cell)):
        return None
    days, hour, minute, second, half = parts.groups("")
    if half and int(hour) > 12:
        return None
    hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
    minutes = 60 * (24 * int(days or 0) + hours) + int(minute or 0)
    return 60 * minutes + float(second.replace(",", ".") or 0)


def over_midnight(times: Sequence[float]) -> Sequence[float] | None:
    """The times of day, with a day added for each midnight. None if the rows do not show them."""
    steps = [b - a for a, b in pairwise(times)]
    if all(step >= 0 for step in steps) or max(times) > DAY:
        return times
    start, lull = after_longest_lull(times)
    if lull >= DAY / 2:
        within = [time + DAY * (time < start) for time in times]
        # A few long runs, each in order, may be several days or several servers.
        restarts = sum(b - a < -_SLACK for a, b in pairwise(within))
        return None if 0 < restarts <= len(times) / 20 else within
    for sign in (1, -1):  # The oldest row first, or the newest.
        onward = [(sign * step + _SLACK) % DAY - _SLACK for step in steps]
        if max(onward) < DAY / 2 and sum(step < 0 for step in onward) < len(onward) / 2:
            return list(accumulate((sign * step for step in onward), initial=times[0]))
    return None


def after_longest_lull(times: Sequence[float]) -> tuple[float, float]:
    """The time of day that ends the longest stretch without one, and that stretch."""
    ordered = sorted(times)
    lulls = ((b, b - a) for a, b in pairwise([ordered[-1] - DAY, *ordered]))
    return max(lulls, key=lambda lull: lull[1])
