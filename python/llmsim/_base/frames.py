"""Results as pandas frames."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def to_frame(rows: Iterable[Mapping[str, Any]], kind: type) -> "pandas.DataFrame":
    """Rows with the fields of the dataclass `kind`. A missing figure is NaN."""
    import pandas

    may_be_missing = [key.name for key in fields(kind) if key.type == float | None]
    frame = pandas.DataFrame(list(rows))
    return frame if frame.empty else frame.astype(dict.fromkeys(may_be_missing, float))
