"""Lets a point or a fleet stand for the question and the deployment that gave it."""

from collections.abc import Iterable
from typing import Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments, encode_settings
from llmsim._base.records import Record
from llmsim._commands.asking import Reply
from llmsim._commands.question import Question

LOADS = ("concurrency", "requests_per_s")
_DEGREES = ("tp", "pp", "ep", "attention_dp", "dp")


def note_origin(points: Iterable[Any], question: Question, reply: Reply) -> None:
    """Tell each point what it answers."""
    asked = dict(question.keywords)
    if question.command != "estimate":
        asked.pop("requests_per_s", None)  # A scenario's, which the search did not use.
    origins = {
        name: (asked | {"system": reference}, question.settings)
        for name, reference in reply.references.items()
    }
    for point in points:
        object.__setattr__(point, "_origin", origins[point.system])


def graph_input(arguments: Arguments, *lossy: str) -> dict[str, Any]:
    """The cost graph among the arguments, for the core. The `lossy` keywords cannot join one."""
    graph = arguments.own["graph"]
    if graph is None:
        return {}
    if not hasattr(graph, "set_needs"):
        raise InputError(f"graph: {graph!r:.60} is not allowed; give what cost_graph returns")
    for key in lossy:
        if (arguments.core | arguments.own)[key]:
            raise InputError(f"{key}: would leave out the graph's edits; give it without a graph")
    return {"graph": graph._core}


def keywords_of(point: Any, command: str) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """The keywords and settings with which `command` runs a point or a fleet as it was found."""
    asked, settings = getattr(point, "_origin", ({"system": point.system}, []))
    (described,) = _core.schema(command)["commands"]
    job = [each["key"] for each in described["options"] if each["cause"] != "layout_freedom"]
    keywords = {
        key: asked[key] for key in job if key in asked and key not in ("mode", "launch", *LOADS)
    }
    if hasattr(point, "servers") or "requests_per_s" in asked:
        keywords["requests_per_s"] = f"{point.requests_per_s:.10g}"
    else:
        keywords["concurrency"] = point.concurrency
    return keywords | {key: getattr(point, key) for key in _DEGREES} | point.choices, settings


def with_point(arguments: Arguments) -> Arguments:
    """The arguments, with a point or a fleet among them spelt out. The others override it."""
    points = [value for value in arguments.core.values() if isinstance(value, Record)]
    if not points:
        return arguments
    if len(points) > 1 or not hasattr(points[0], "choices"):
        raise InputError(
            f"{arguments.command} takes one serving point or fleet, as in front.best(50)"
        )
    keywords, settings = keywords_of(points[0], arguments.command)
    given = {k: v for k, v in arguments.core.items() if v is not None and v is not points[0]}
    replaced = list(LOADS) if any(key in given for key in LOADS) else []
    if arguments.own.get("trace") is not None:
        replaced = [*LOADS, "isl", "osl", "prefix_hit_rate"]
    kept = {key: value for key, value in keywords.items() if key not in replaced}
    changes = [*settings, *encode_settings(arguments.own["set"])]
    own = arguments.own | {"set": list(map("=".join, changes))}
    return arguments._replace(
        core=arguments.core | dict.fromkeys(("model", "system")) | kept | given, own=own
    )
