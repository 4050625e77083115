"""How a training job scales: its best layout on fewer and on more GPUs."""

from collections.abc import Callable, Mapping

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import encode_settings
from llmsim._views.training_point import LAYOUT_KEYWORDS, TrainingPoint, wrap_training_point

_FACTORS = (2, 4, 8)


def scaling_points(
    question: Mapping[str, str | list[str]],
    asked: TrainingPoint,
    progress: Callable[[float], object] | None = None,
) -> tuple[TrainingPoint, ...]:
    """The best point on the GPUs of `asked`, and on halvings and doublings where one works."""
    gpus = asked.gpus
    free = {key: text for key, text in question.items() if key not in ("set", *LAYOUT_KEYWORDS)}
    settings = encode_settings(question.get("set"))
    fewer = [gpus // factor for factor in reversed(_FACTORS) if gpus % factor == 0]
    counts = [*fewer, gpus, *(gpus * factor for factor in _FACTORS)]
    points = []
    for done, count in enumerate(counts, 1):
        try:
            answer = _core.train(free | {"gpus": str(count)}, settings, None)
        except InputError:
            # No layout may divide another count. At its own count, the question is at fault.
            if count == gpus:
                raise
            answer = {}
        found = [wrap_training_point(point) for point in answer.get("points", [])[:1]]
        if count == gpus:  # Some layouts, such as FSDP within a pipeline, take a pin to reach.
            found.append(asked)
        if found:
            points.append(min(found, key=lambda point: point.step_s))
        if progress is not None:
            progress(done / len(counts))
    return tuple(points)
