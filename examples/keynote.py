"""Prints the tables of docs/keynote.md and, given a folder, saves its figures there."""

import sys
from functools import cache
from pathlib import Path

import llmsim

IDEAL = (
    "engine.serving.expert_skew=0",
    "engine.serving.launch_time=0us",
    "engine.serving.exchange_slowdown=1",
    "engine.serving.remote_hops=0",
)
CLAIMED_TOK_S_PER_GPU = 150  # NVIDIA's, for GB200.
SEMIANALYSIS_TOK_S_PER_USER = 6.4  # Where its chart shows TP passing 8.
LAYERS = 120


def print_table(headers, rows):
    for cells in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def side(best):
    """Throughput, and the layout that gives it."""
    return f"{figure(best.output_tok_s_per_gpu)} ({layout(best)})"


def layout(point):
    keys = vars(point) | point.choices
    names = {"tp": "TP", "attention_dp": "ADP", "ep": "EP", "pp": "PP"}
    pools = ("",) if point.mode == "aggregated" else ("prefill_", "")
    return " → ".join(
        " ".join(f"{name}{keys[pool + key]}" for key, name in names.items() if keys[pool + key] > 1)
        for pool in pools
    )


@cache
def best(scenario, *settings):
    return llmsim.frontier(scenario=scenario, set=settings).best()


def ratio_cells(*settings):
    """The keynote's two sides and their ratio."""
    ours, theirs = best("keynote-gb200", *settings), best("keynote-h200-tp64", *settings)
    rates = ours.output_tok_s_per_gpu, theirs.output_tok_s_per_gpu
    return [*map(figure, rates), f"{rates[0] / rates[1]:.1f}"]


def results(study):
    def published(row):
        return f"{'under ' * row.published_is_limit}{row.published:g}" if row.published else ""

    print_table(
        ["Row", "Case", "Published", "Ours", "Blackwell", "Hopper"],
        [
            [
                f"`{r.id}`",
                r.title,
                published(r),
                f"{r.simulated:.1f}",
                side(r.of.point),
                side(r.over.point),
            ]
            for r in study.rows
        ],
    )


def prompt_budget():
    """One GPU's time for a prompt, in a pipeline that needs neither all-reduce nor exchange."""
    alone = llmsim.estimate(scenario="keynote-gb200", pp=12, prefill_chunk="32k")
    needed = CLAIMED_TOK_S_PER_GPU * alone.isl / alone.osl
    step = alone.prefill_step
    parts = {"prefill attention": 0.0, "routed experts": 0.0, "projections, norms and router": 0.0}
    for operator in step.operators:
        if operator.name in parts:
            parts[operator.name] += operator.time_ms
        elif operator.name in ("qkv projection", "output projection", "norms", "router"):
            parts["projections, norms and router"] += operator.time_ms
    parts["all"] = sum(parts.values())
    print_table(
        ["Work on a prompt", "GPU-seconds", f"Share of a GPU at {needed:,.0f} tokens/s"],
        [
            [name, f"{ms / 1000:.2f}", f"{needed * ms / 1000 / step.prefill_tokens:.0%}"]
            for name, ms in parts.items()
        ],
    )


def ideal_software():
    rows = []
    for name, blackwell, hopper in (
        ("keynote", "keynote-gb200", "keynote-h200-tp64"),
        ("short-prompts", "keynote-gb200-short", "keynote-h200-short"),
    ):
        ours, theirs = best(blackwell, *IDEAL), best(hopper, *IDEAL)
        ratio = ours.output_tok_s_per_gpu / theirs.output_tok_s_per_gpu
        rows.append([f"`{name}`", f"{ratio:.1f}", side(ours), side(theirs)])
    print_table(["Row, with ideal software", "Ratio", "GB200", "H200"], rows)


def short_prompts():
    """H200's two ways to span nodes: its best layout, and attention DP with eight users a GPU."""
    chosen = best("keynote-h200-short")
    layouts = [{key: getattr(chosen, key) for key in ("tp", "ep", "concurrency")}]
    layouts += [{"attention_dp": gpus, "ep": 16, "concurrency": 8 * gpus} for gpus in (32, 64)]
    rows = []
    for pins in layouts:
        point = llmsim.estimate(scenario="keynote-h200-short", **pins)
        step = point.decode_step
        names = ("all-reduce", "expert dispatch", "expert combine")
        ms = sum(operator.time_ms for operator in step.operators if operator.name in names)
        kind = "all-reduce" if point.tp > 1 else "expert exchange"
        each = f"{ms * 1000 / (2 * LAYERS):.0f}"
        rows.append([layout(point), kind, each, f"{ms:.0f}", f"{step.time_ms:.0f}"])
    print_table(["H200's layout", "Waits for", "Each, µs", "In a step, ms", "The step, ms"], rows)


def shapley():
    pinned = llmsim.compare("keynote-h200-tp64", "keynote-gb200")
    causes = sorted(pinned.factors, key=lambda cause: -pinned.factors[cause])
    print_table(
        ["Cause", "Shapley factor", "Share of the logarithm"],
        [
            [cause.replace("_", " "), f"{pinned.factors[cause]:.2f}", f"{pinned.shares[cause]:.0%}"]
            for cause in causes
            if pinned.factors[cause] != 1
        ],
    )


def drops():
    rows = []
    for level in (SEMIANALYSIS_TOK_S_PER_USER, 20):
        limit = f"scenario.min_tok_s_per_user={level}"
        rates = [
            best("keynote-h200-tp64", limit, f"scenario.tp={tp}").output_tok_s_per_gpu
            for tp in (8, 16, 32, 64)
        ]
        falls = [f"{figure(rates[n])} ({rates[n] / rates[n - 1] - 1:+.0%})" for n in (1, 2, 3)]
        rows.append([f"{level:g}", figure(rates[0]), *falls])
    print_table(["Tokens/s per user", "TP8", "TP16", "TP32", "TP64"], rows)


def sweeps(study):
    """Of each assumption, the values at the ends of its sweep, unless assumed."""
    print_table(
        ["Assumption", "Value", "GB200", "H200", "Ratio"],
        [
            [each.title, value, *ratio_cells(f"{each.path}={value}")]
            for each in study.assumptions
            for value in (each.sweep[0], each.sweep[-1])
            if value != each.value
        ],
    )


keynote = llmsim.study("keynote")
print_table(
    ["Assumption", "Value", "Source"],
    [[each.title, each.value, each.source] for each in keynote.assumptions],
)
results(keynote)
prompt_budget()
ideal_software()
short_prompts()
shapley()
drops()
sweeps(keynote)
for folder in sys.argv[1:2]:
    for kind in ("frontiers", "tp", "assumptions", "map"):
        chart = keynote.plot(kind=kind)
        chart.config.aria = False  # A label for each mark would triple the file.
        chart.save(Path(folder) / f"keynote-{kind}.svg")
