"""What a planner reads of a training run: a verdict, its terms, and the layouts that lost."""

from collections.abc import Iterator, Sequence

from llmsim._base import wording
from llmsim._base.wording import abridged, counted, figure, long_duration
from llmsim._schema.training import Training, TrainingPoint
from llmsim._views.blocks import Block, Bullets, Details, Scatter, Table
from llmsim._views.points import step_interval, trained_unit, training_layout

_TASKS = {"pretrain": "pretraining", "sft": "full fine-tuning", "lora": "LoRA fine-tuning"}
_PARTS = {
    "compute_s": "compute",
    **{
        f"{kind}_communication_s": f"exposed {kind.upper()} communication"
        for kind in ("tp", "cp", "ep", "pp", "dp")
    },
    "bubble_s": "pipeline bubble",
    "optimizer_s": "optimizer",
    "overhead_s": "overhead (host and slow ranks)",
}
_LAYOUT_HEADERS = ("layout", "virtual\nstages", "micro\nbatch", "sharding", "recompute")


def training_report(training: Training) -> Iterator[Block]:
    """The blocks of the report."""
    best = training.best
    yield wording.headline(_verdict(training), best.projected)
    yield _summary(training)
    yield _step_table(best)
    yield _memory_table(best)
    yield _failures_table(training)
    if len(training.points) > 1:
        yield Details([_ranking(training)])
    if scaled := training.scaling_points:
        pairs = [(point.gpus, point.tok_s_per_gpu) for point in scaled]
        yield Scatter(
            "GPUs", f"{trained_unit(best)}/s/GPU", {training.system: pairs}, doublings=True
        )
        yield _scaling_table(scaled, training.price_estimated)
    if best.samples_per_s:
        yield f"There is no interval, since {training.caveats[0]}."
    elif step_interval(best) is None:
        yield "There is no interval, since this framework was never calibrated."
    elif training.caveats:
        yield Bullets("The interval is wider because", training.caveats)
    yield Bullets("Assumptions", training.assumptions)
    if len(training.points) > 1:
        yield Details((), ["--details adds the runners-up."])


def job_in_words(training: Training) -> str:
    """As in `pretraining at bf16, 512 sequences of 8,192 tokens a step`."""
    if training.best.samples_per_s:
        return (
            f"training at {training.precision}, {counted(training.global_batch, 'sample')} a step"
        )
    return (
        f"{_TASKS[training.task]} at {training.precision}, "
        f"{counted(training.global_batch, 'sequence')} of {counted(training.seq_len, 'token')} "
        "a step"
    )


def schedule(point: TrainingPoint) -> str:
    """What a layout has besides its degrees."""
    chunks = f"{counted(point.virtual_stages, 'virtual stage')}, " if point.pp > 1 else ""
    return (
        f"{chunks}micro-batch {point.micro_batch:,}, sharding {point.sharding}, "
        f"recompute {point.recompute}"
    )


def step_with_interval(point: TrainingPoint) -> str:
    """As in `4.19 s [3.80 s to 4.61 s]`."""
    return _seconds(point.step_s) + wording.bracket(step_interval(point), _seconds)


def _seconds(value: float) -> str:
    return wording.duration(value * 1000)


def _rate(point: TrainingPoint) -> str:
    return f"{figure(point.tok_s_per_gpu)} {trained_unit(point)}/s/GPU"


def _days(days: float) -> str:
    return long_duration(days * 86_400)


def _energy(kwh: float) -> str:
    return f"{figure(kwh / 1000)} MWh" if kwh >= 999.5 else f"{figure(kwh)} kWh"


def _verdict(training: Training) -> str:
    best, failures = training.best, training.failures
    layout = training_layout(best)
    subject = f"The best layout, {layout}," if len(training.points) > 1 else layout
    text = (
        f"{training.model} on {best.gpus:,} x {training.system}; {job_in_words(training)}. "
        f"{subject} gives {_rate(best)} at {best.mfu:.1%} MFU."
    )
    unit = trained_unit(best, "tokens")
    if training.tokens is None or best.days is None:
        flag = "--tokens, a count of samples here," if best.samples_per_s else "--tokens"
        return f"{text} {flag} adds days, energy and dollars."
    text += f" {abridged(training.tokens)} {unit} take {_bill(training, best.days, best.usd)}"
    if failures.days is None:
        return f"{text} without failures; with them, the run never ends."
    return f"{text}, or {_bill(training, failures.days, failures.usd)} with failures."


def run_cost(training: Training, usd: float | None) -> str:
    """As in `$12.3M` and `$12.3M (estimate)`. Empty for None."""
    return "" if usd is None else wording.flagged(f"${abridged(usd)}", training.price_estimated)


def _bill(training: Training, days: float, usd: float | None) -> str:
    return _days(days) + ("" if usd is None else f" and {run_cost(training, usd)}")


def _totals(
    training: Training, days: float | None, kwh: float | None, usd: float | None
) -> dict[str, str]:
    if days is None:
        return {}
    energy = "" if kwh is None else _energy(kwh)
    cost = run_cost(training, usd) or "the system has no price"
    return {"Time": _days(days), "Energy": energy, "Cost": cost}


def _listing(title: str, rows: dict[str, str], note: str = "") -> Table:
    return Table(title, ("", ""), "<~", [row for row in rows.items() if row[1]], note)


def _summary(training: Training) -> Table:
    best = training.best
    ends = wording.span(step_interval(best), _seconds)
    rows = {
        "Layout": f"{training_layout(best)}; {schedule(best)}",
        "Step": _seconds(best.step_s) + (f" (80% interval {ends})" if ends else ""),
        "Throughput": f"{_rate(best)}, {best.mfu:.1%} MFU",
    }
    return _listing("Without failures", rows | _totals(training, best.days, best.kwh, best.usd))


def _step_table(point: TrainingPoint) -> Table:
    times = {label: getattr(point.parts, key) for key, label in _PARTS.items()}
    rows = [
        (label, _seconds(time), f"{time / point.step_s:.1%}")
        for label, time in times.items()
        if time > 0
    ]
    return Table("Where a step goes", ("", "time", "share"), "<>>", rows)


def _memory_table(point: TrainingPoint) -> Table:
    memory = point.memory
    sizes = {
        "weights": memory.weight_bytes,
        "gradients": memory.gradient_bytes,
        "optimizer state": memory.optimizer_bytes,
        "activations": memory.activation_bytes,
        "runtime": memory.runtime_bytes,
    }
    sizes["free"] = memory.capacity_bytes - sum(sizes.values())
    rows = [
        (label, wording.size(count), f"{count / memory.capacity_bytes:.1%}")
        for label, count in sizes.items()
    ]
    title = f"Memory of the fullest rank, of {wording.size(memory.capacity_bytes)}"
    host = f"Its tables also take {wording.size(memory.host_bytes)} of the host's memory."
    return Table(title, ("", "size", "share"), "<>>", rows, host if memory.host_bytes else "")


def _failures_table(training: Training) -> Table:
    failures = training.failures
    rows = {"Failure": f"every {long_duration(failures.mtbf_s)}"}
    if not failures.useful_share:
        return _listing("With failures", rows, "The run fails faster than it can restart.")
    rows["Checkpoint"] = f"every {long_duration(failures.checkpoint_interval_s)}, at best"
    rows["Useful time"] = f"{failures.useful_share:.1%}"
    return _listing(
        "With failures", rows | _totals(training, failures.days, failures.kwh, failures.usd)
    )


def _ranking(training: Training) -> Table:
    best, *others = training.points
    rows = [
        [
            training_layout(point),
            str(point.virtual_stages) if point.pp > 1 else "",
            f"{point.micro_batch:,}",
            point.sharding,
            point.recompute,
            _seconds(point.step_s),
            f"{point.step_s / best.step_s - 1:+.1%}",
            figure(point.tok_s_per_gpu),
            f"{point.mfu:.1%}",
        ]
        for point in others
    ]
    note = (
        "Each is the best schedule for its degrees. "
        f"{counted(training.evaluated, 'layout')} weighed in {_seconds(training.search_s)}."
    )
    headers = (*_LAYOUT_HEADERS, "step", "against\nbest", "tok/s\n/GPU", "MFU")
    return Table("Runners-up", headers, "~>><<>>>>", rows, note)


def _scaling_table(points: Sequence[TrainingPoint], price_estimated: bool) -> Table:
    figures = {
        "step": [_seconds(point.step_s) for point in points],
        f"{trained_unit(points[0])}/s\n/GPU": [figure(point.tok_s_per_gpu) for point in points],
        "MFU": [f"{point.mfu:.1%}" for point in points],
        "days": [figure(point.days) for point in points],
        "cost\n(estimate)" if price_estimated else "cost": [
            "" if point.usd is None else f"${abridged(point.usd)}" for point in points
        ],
    }
    figures = {header: cells for header, cells in figures.items() if any(cells)}
    rows = [
        [f"{point.gpus:,}", training_layout(point), point.sharding, point.recompute, *cells]
        for point, *cells in zip(points, *figures.values(), strict=True)
    ]
    note = (
        "The best layout at each count, with the same global batch and without failures. "
        "A count at which nothing works is left out."
    )
    headers = ("GPUs", "layout", "sharding", "recompute", *figures)
    return Table("Scaling", headers, ">~<<" + ">" * len(figures), rows, note)
