"""How a training job scales: its best layout on fewer and on more GPUs."""

from collections.abc import Mapping
from typing import Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import Progress
from llmsim._schema.training import TrainingPoint

_FACTORS = (2, 4, 8)


def layout_keywords() -> list[str]:
    """Those of `train` that pin a layout."""
    (train,) = _core.schema("train")["commands"]
    return [option["key"] for option in train["options"] if option["cause"] == "layout_freedom"]


def scaling_points(
    keywords: Mapping[str, Any],
    settings: list[tuple[str, str]],
    asked: TrainingPoint,
    progress: Progress | None = None,
) -> tuple[TrainingPoint, ...]:
    """The best point on the GPUs of `asked`, and on halvings and doublings where one works."""
    gpus = asked.gpus
    pins = layout_keywords()
    free = {key: text for key, text in keywords.items() if key not in pins}
    fewer = [gpus // factor for factor in reversed(_FACTORS) if gpus % factor == 0]
    counts = [*fewer, gpus, *(gpus * factor for factor in _FACTORS)]
    points = []
    for done, count in enumerate(counts, 1):
        try:
            answer = _core.run("train", free | {"gpus": str(count)}, settings)["result"]
        except InputError:
            # No layout may divide another count. At its own count, the question is at fault.
            if count == gpus:
                raise
            answer = None
        found = [answer.best] if answer else []
        if count == gpus:  # Some layouts, such as FSDP within a pipeline, take a pin to reach.
            found.append(asked)
        if found:
            points.append(min(found, key=lambda point: point.step_s))
        if progress is not None:
            progress(done / len(counts))
    return tuple(points)
