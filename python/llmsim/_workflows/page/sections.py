"""The sections that every page has, whatever it is about."""

from collections.abc import Iterator, Sequence

from llmsim._base import wording
from llmsim._commands.asking import InfeasibleError
from llmsim._commands.tco import Tco
from llmsim._commands.train import Training
from llmsim._schema.point import Point
from llmsim._schema.question import ScenarioFile
from llmsim._schema.training import TrainingPoint
from llmsim._views.blocks import Bullets, Table
from llmsim._views.page import Folded, Part, Tile
from llmsim._views.points import interval, step_interval, trained_unit
from llmsim._views.reports.tco import tco_report
from llmsim._views.side import assumptions_table, placed, tok_s_per_gpu
from llmsim._workflows.page.subjects import Subject

_SERVING = {
    "output_tok_s_per_gpu": ("tokens/s per GPU", wording.figure),
    "tok_s_per_user": ("tokens/s per user", wording.figure),
    "ttft_ms": ("time to first token", wording.duration),
    "usd_per_m_output_tokens": ("per million output tokens", wording.dollars),
}


def throughput_tile(subject: Subject) -> Tile:
    """The best throughput within the limits, and the layout that gives it."""
    point = subject.best
    if point is None:
        return Tile("None", subject.title, "No deployment meets the limits")
    rate = wording.figure(tok_s_per_gpu(point))
    unit = f"{trained_unit(point, 'tokens')}/s per GPU" + (
        ", as projected" if point.projected else ""
    )
    return Tile(rate, unit, f"{subject.title}\n{placed(point)}")


def cost_parts(subjects: Sequence[Subject]) -> Iterator[Part]:
    """What a GPU-hour of each system costs, or that it has no price."""
    costs = []
    for subject in subjects:
        priced = list(subject.costs())
        costs += [cost for cost in priced if cost not in costs]
        if not priced:
            yield f"{subject.title} has no price; --set costs.usd_per_gpu_hour=3 gives it one."
    yield from price_parts(costs)


def price_parts(costs: Sequence[Tco]) -> Iterator[Part]:
    """The lines of each system side by side, and under them each one's working."""
    if not costs:
        return
    names = [wording.priced_name(cost.system, cost.price_estimated) for cost in costs]
    lines = dict.fromkeys(line for cost in costs for line, usd in cost.lines.items() if usd)
    rows = [(line, *(f"{cost.lines.get(line, 0):,.3f}" for cost in costs)) for line in lines]
    rows.append(("total", *(f"{cost.usd_per_gpu_hour:,.3f}" for cost in costs)))
    note = "Prices are dated list prices and analysts' estimates, not quotes."
    title = "Dollars for a GPU-hour of useful work"
    yield Table(title, ("line", *names), "<" + ">" * len(costs), rows, note)
    for name, cost in zip(names, costs, strict=True):
        yield Folded(f"Working, assumptions and sources for {name}", list(tco_report(cost)))


def interval_parts(subjects: Sequence[Subject]) -> Iterator[Part]:
    """Each best point's figures with their intervals, and why those are as wide as they are."""
    yield (
        "Brackets hold the 80% interval, which comes from errors on measured runs that the fit "
        "left out. It does not cover wrong assumptions or prices. A figure has none if its engine "
        "was never calibrated, and a ratio has none."
    )
    bests = [(subject.title, subject.best) for subject in subjects]
    if served := [(title, *_ranged(p)) for title, p in bests if isinstance(p, Point)]:
        headers = ("scenario", *(header for header, _ in _SERVING.values()))
        yield Table("Serving", headers, "~>>>>", served)
    if trained := [(title, _step(p)) for title, p in bests if isinstance(p, TrainingPoint)]:
        yield Table("Training", ("scenario", "step"), "~>", trained)
    yield from _shared("Wider because", subjects, [_caveats(each) for each in subjects])


def assumption_parts(subjects: Sequence[Subject]) -> Iterator[Part]:
    """What the files assume, what the engine does, and every input."""
    if assumed := dict.fromkeys(each for subject in subjects for each in subject.assumed):
        yield assumptions_table(assumed)
    texts = [getattr(subject.answer, "assumptions", ()) for subject in subjects]
    yield from _shared("Defaults and estimates", subjects, texts)
    for subject in subjects:
        yield inputs_part(subject.title, subject.file, system=subject.system)


def inputs_part(title: str, file: ScenarioFile, **chosen: str) -> Folded:
    """A scenario's keywords and settings."""
    rows = [
        (key, value if isinstance(value, str) else ", ".join(value))
        for key, value in (file.keywords | chosen).items()
    ]
    rows += [each.partition("=")[::2] for each in file.settings]
    return Folded(f"Inputs of {title}", [Table("", ("", ""), "<~", rows)])


def shortfalls(subjects: Sequence[Subject]) -> Iterator[str]:
    """A sentence for each that has no point."""
    for subject in subjects:
        if isinstance(subject.answer, InfeasibleError):
            yield f"For {subject.title}, {subject.answer}"


def _ranged(point: Point) -> Iterator[str]:
    for key, (_, spell) in _SERVING.items():
        text = spell(getattr(point, key)) + wording.bracket(interval(point, key), spell)
        yield wording.flagged(text, point.price_estimated and spell is wording.dollars)


def _step(point: TrainingPoint) -> str:
    def spell(seconds: float) -> str:
        return wording.duration(seconds * 1000)

    return spell(point.step_s) + wording.bracket(step_interval(point), spell)


def _caveats(subject: Subject) -> Sequence[str]:
    if isinstance(subject.answer, Training):
        return subject.answer.caveats
    best = subject.best
    return best.caveats if isinstance(best, Point) else ()


def _shared(
    title: str, subjects: Sequence[Subject], texts: Sequence[Sequence[str]]
) -> Iterator[Bullets]:
    """Each text once, followed by the scenarios that have it, unless all do."""
    holders: dict[str, list[str]] = {}
    for subject, own in zip(subjects, texts, strict=True):
        for text in own:
            holders.setdefault(text, []).append(subject.title)
    items = [
        text if len(names) == len(subjects) else f"{text} ({'; '.join(names)})"
        for text, names in holders.items()
    ]
    if items:
        yield Bullets(title, items)
