"""What the core works out for a fleet's file: the offers, and what each task takes.

Months count from 0. A slot is one period of one month: `month * periods + period`.
"""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import Keywords, Progress, as_text
from llmsim._base.ledger import check_outputs
from llmsim._commands.asking import Infeasible, InfeasibleError, ask, part_of
from llmsim._commands.question import hub_ids_in
from llmsim._commands.trace_workload import read_traced_question
from llmsim._readers.clock import HOUR
from llmsim._readers.hub import fetch_config
from llmsim._readers.profile import Profile, read_timed_profile
from llmsim._schema import keywords as signatures
from llmsim._schema.question import ScenarioFile

if TYPE_CHECKING:
    from llmsim._readers.trace import Trace

_MOST_STEPS = 40_000  # The core's limit, which must hold before they are spelt out.
_MOST_CHOICES = 250_000  # Each is a column or more of the solver's.
_FROM_A_TRACE = (
    *("isl", "osl", "prefix_hit_rate", "turns", "turn_isl", "think_time"),
    *("requests_per_s", "longest_request"),
)


class Commitment(NamedTuple):
    """One unit of GPUs that are `held`, `bought` or `reserved` from `first` until before `end`."""

    tenure: str
    gpus: int
    first: int
    end: int
    lot: int
    capital: float
    running: float
    level: float
    present: float
    worth_left: float
    kw: float


class Supply(NamedTuple):
    """The ways to get one system."""

    name: str
    owner: str
    server_gpus: int
    lead_months: int
    price_estimated: bool
    rental_estimated: bool
    lots: Sequence[int]
    max_rented_gpus: int | None
    on_demand: Sequence[float | None]
    """For a server and a whole month."""
    commitments: Sequence[Commitment]


class Serving(NamedTuple):
    """A service under one outlook, by slot, or by system and then slot."""

    rates: Sequence[float]
    output_tokens: Sequence[float]
    api: Sequence[float]
    gpus: Sequence[Sequence[int]]
    slices: Sequence[Sequence[int]]


class Choice(NamedTuple):
    """One way to train a run."""

    system: int
    gpus: int
    days: float
    months: Sequence[int]
    """For each outlook."""


class Task(NamedTuple):
    """A service, which has `serving` for each outlook, or a training run."""

    name: str
    model: str
    serving: Sequence[Serving]
    choices: Sequence[Choice]
    start: int
    end: int
    projected: bool
    lacks_interval: bool
    infeasible: Sequence[Infeasible]
    assumptions: Sequence[str]


class Problem(NamedTuple):
    """All that the solver needs."""

    title: str
    months: int
    periods: Sequence[float]
    """Each one's share of the hours."""
    outlooks: Sequence[str]
    """The expected one is first."""
    discounts: Sequence[float]
    """After each number of months."""
    power_cap: Sequence[float]
    capital_per_year: Sequence[float]
    systems: Sequence[Supply]
    tasks: Sequence[Task]
    assumptions: Sequence[str]


class Source(NamedTuple):
    """A fleet's file, with what Python has read or fetched for its tasks."""

    title: str
    names: list[str]
    keywords: Keywords
    settings: list[tuple[str, str]]
    traces: dict[int, Trace]
    assumptions: list[str]

    def ask(self, part: str, task: int, progress: Progress | None, **more: object) -> Any:
        """The core's answer about one task."""
        asked = self.keywords | {key: str(value) for key, value in (more | {"task": task}).items()}
        return ask(part, asked, self.settings, progress, trace=self.traces.get(task)).result


def file_keywords(file: object) -> Keywords:
    """A path or a mapping, as the core takes it."""
    if isinstance(file, Mapping):
        return {"file": "fleet", "text": json.dumps({"version": 1, **file}, default=_plain)}
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"file: {file!r:.60} is not allowed; give a path or a mapping")
    return {"file": as_text(file)}


def _plain(value: Any) -> object:
    """Arrays and series become lists, and paths text."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else as_text(value)


def read_source(keywords: Keywords, settings: list[tuple[str, str]]) -> Source:
    """Reads the profiles and traces that a file names, and fetches its configs."""
    outline = ask("fleet_file", keywords, settings).result
    names = [task["name"] for task in outline["tasks"]]
    source = Source(outline["title"], names, dict(keywords), settings, {}, [])
    profiles = {}
    for place, task in enumerate(outline["tasks"]):
        file: ScenarioFile = task["file"]
        given = {
            key: fetch_config(name, f"{task['name']}.{key}")
            for key, name in hub_ids_in(file).items()
        }
        said: Sequence[str] = ()
        if isinstance(profile := file.keywords.get("profile"), str):
            profiles[place] = read_timed_profile(profile)
            said = profiles[place].notes
        elif profile:
            profiles[place] = Profile(list(profile), HOUR, 0, ())
        if "trace" in file.keywords:
            own: dict[str, Any] = {**file.keywords, **given, "system": "none", "set": file.settings}
            question, trace, traced = read_traced_question(signatures.plan(**own))
            assert trace is not None
            source.traces[place] = trace
            said = (*said, *traced)
            given |= {k: str(v) for k, v in question.keywords.items() if k in _FROM_A_TRACE}
        source.keywords.update({f"{place}.{key}": text for key, text in given.items()})
        source.assumptions.extend(f"{task['name']}: {line}" for line in said)
    step = math.gcd(*(profile.step for profile in profiles.values()))
    for place, each in profiles.items():
        if len(each.rates) * each.step > _MOST_STEPS * step:
            raise InputError(
                f"{names[place]}.profile: in the fleet's common steps of {step} s, it has over "
                f"{_MOST_STEPS:,}; give a shorter cycle, or longer steps in every profile"
            )
        source.keywords[f"{place}.profile"] = _aligned(each, step)
    check_outputs()
    return source


def _aligned(profile: Profile, step: int) -> list[str]:
    """In steps of a common length, from midnight."""
    rates = [rate for rate in profile.rates for _ in range(profile.step // step)]
    turn = -(profile.start // step) % len(rates)
    return rates[turn:] + rates[:turn]


def read_problem(source: Source, progress: Progress) -> Problem:
    """Raises InfeasibleError if no system can do one of the tasks."""
    supply = ask("fleet_supply", source.keywords, source.settings).result
    sizes = len(source.names), len(supply["systems"]), supply["months"], len(supply["periods"])
    if math.prod(sizes) > _MOST_CHOICES:
        raise InputError(
            f"{source.keywords['file']}: services and runs x systems x months x periods is "
            f"{' x '.join(map(str, sizes))}, and may be {_MOST_CHOICES:,} at most"
        )
    systems = [
        Supply(**each | {"commitments": [Commitment(**offer) for offer in each["commitments"]]})
        for each in supply["systems"]
    ]
    tasks = []
    for place in range(count := len(source.names)):
        part = part_of(progress, place / count, (place + 1) / count)
        found = source.ask("fleet_needs", place, lambda _, part=part: part(0))  # type: ignore[misc]
        serving = [Serving(**each) for each in found["serving"]]
        choices = [Choice(**each) for each in found["choices"]]
        tasks.append(Task(**found | {"serving": serving, "choices": choices}))
        _check_served(tasks[-1])
    assumed = [*supply["assumptions"], *source.assumptions]
    return Problem(
        title=source.title, tasks=tasks, **supply | {"systems": systems, "assumptions": assumed}
    )


def _check_served(task: Task) -> None:
    """A system that cannot do a task is a warning or, if nothing else can, an error."""
    failures = [
        Infeasible(each.system, each.limit, f"for {task.name}, {each.reason}", each.fix)
        for each in task.infeasible
    ]
    served = task.choices or any(each.api or any(map(any, each.gpus)) for each in task.serving[:1])
    if failures and not served:
        raise InfeasibleError(*failures)
    for failure in failures:
        warn(str(failure))
