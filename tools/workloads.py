"""Fits and scores MLPerf's workloads that are no language models: `python tools/workloads.py`.

Each workload has one kernel speed and one fixed time a step, fitted to its Hopper runs on up
to 72 GPUs in `mlperf-other.csv`. They are printed, for `scenarios/mlperf-*-h100.yaml`.
"""

import csv
import math
import statistics
import sys
from pathlib import Path
from typing import Any, NamedTuple

import llmsim

USUAL_FOLDER = Path(__file__).resolve().parents[2] / "shared/measurements"
WORKLOADS = ("stable-diffusion", "rgat", "bert", "dlrm", "retinanet")
HOPPER = ("h100-sxm", "h200-sxm")
RACK = 72
# System, GPUs, batch, precision, samples and minutes (github.com/mlcommons/training_results_v5.1).
# The last ran at TP4, which is not modelled.
FLUX = (
    ("gb200-nvl72", 16, 512, "mxfp8", 8.39e6, 160.7),
    ("gb300-nvl72", 16, 1024, "mxfp8", 9.37e6, 146.3),
    ("gb200-nvl72", 72, 2304, "mxfp8", 11.49e6, 49.7),
    ("gb300-nvl72", 72, 2304, "mxfp8", 11.56e6, 44.5),
    ("gb200-nvl72", 1152, 2304, "bf16", 12.44e6, 12.5),
)


class Run(NamedTuple):
    """A submission. Its step includes whatever evaluation was timed."""

    case_id: str
    workload: str
    system: str
    gpus: int
    global_batch: int
    step_s: float

    @property
    def fitted(self) -> bool:
        return self.system in HOPPER and self.gpus <= RACK


def read_runs(folder: Path = USUAL_FOLDER) -> list[Run]:
    rows = csv.DictReader((folder / "mlperf-other.csv").read_text().splitlines())
    return [
        Run(
            row["case_id"],
            next(name for name in WORKLOADS if row["benchmark"].startswith(name)),
            row["system"],
            int(row["gpus"]),
            int(row["global_batch"]),
            int(row["global_batch"]) / float(row["samples_per_s_end_to_end"]),
        )
        for row in rows
    ]


def predicted_step(run: Run, **changes: Any) -> float:
    """Under its generation's scenario. Only 8 H100s kept R-GAT's features on the host."""
    return llmsim.train(
        scenario=f"mlperf-{run.workload}-{'h100' if run.system in HOPPER else 'gb200'}",
        system=run.system,
        gpus=run.gpus,
        global_batch=run.global_batch,
        host_tables=(run.workload, run.system, run.gpus) == ("rgat", "h100-sxm", 8),
        **changes,
    ).best.step_s


def error(run: Run, **changes: Any) -> float:
    """Of the throughput."""
    return run.step_s / predicted_step(run, **changes) - 1


def fit(runs: list[Run], workload: str, **changes: Any) -> dict[str, Any]:
    """The keywords with the least squared relative error of the step, to 1% and 0.01 ms."""
    seen = [run for run in runs if run.workload == workload and run.fitted]

    def with_best_overhead(percent: int) -> tuple[float, int, float]:
        bare = changes | {"kernel_speed": percent / 100, "step_overhead": "0 s"}
        try:
            gaps = [run.step_s - predicted_step(run, **bare) for run in seen]
        except llmsim.InputError:  # No kernel beats the datasheet.
            return math.inf, percent, 0
        weights = [run.step_s**-2 for run in seen]
        fixed = max(0.0, statistics.fmean(gaps, weights))
        return statistics.fmean([(gap - fixed) ** 2 for gap in gaps], weights), percent, fixed

    _, near, _ = min(map(with_best_overhead, range(10, 401, 10)))
    _, percent, fixed = min(map(with_best_overhead, range(near - 9, min(near + 10, 401))))
    return {"kernel_speed": percent / 100, "step_overhead": f"{round(fixed * 1000, 2):g} ms"}


def flux_errors() -> list[float]:
    """Of the throughput. It has no Hopper run, so nothing is fitted."""
    errors = []
    for system, gpus, batch, precision, samples, minutes in FLUX:
        step = llmsim.train(
            "flux.1", system, gpus=gpus, global_batch=batch, precision=precision, framework="mlperf"
        ).best.step_s
        errors.append(minutes * 60 / (samples / batch * step) - 1)
    return errors


def groups(runs: list[Run]) -> dict[str, list[float]]:
    """The errors of the runs that no fit saw, under the scenarios as they are."""
    return {
        "Blackwell up to 72 GPUs": [error(r) for r in runs if not r.fitted and r.gpus <= RACK],
        "128 to 3,472 GPUs": [error(run) for run in runs if run.gpus > RACK],
        "FLUX.1, with no fit": flux_errors(),
    }


def print_sweep(runs: list[Run]) -> None:
    """R-GAT's throughput on 8 GB200s over 8 H100s, fitted again for each count of sampled nodes."""
    on_eight = {run.system: run for run in runs if run.workload == "rgat" and run.gpus == 8}
    for nodes in (500, 1000, 2000, 4000):
        assumed = {"set": {"model.blocks.0.positions": nodes}}
        fitted = fit(runs, "rgat", **assumed)
        new, old = (
            run.global_batch / predicted_step(run, **assumed, **fitted)
            for run in (on_eight["gb200-nvl72"], on_eight["h100-sxm"])
        )
        print(f"rgat with {nodes} nodes: {fitted}, {new / old:.2f}x the throughput")


def main() -> None:
    runs = read_runs(*map(Path, sys.argv[1:]))
    for workload in WORKLOADS:
        print(workload, fit(runs, workload))
    for run in runs:
        print(f"{error(run):+7.1%} {run.case_id}{', fitted' if run.fitted else ''}")
    for (system, gpus, *_), each in zip(FLUX, flux_errors(), strict=True):
        print(f"{each:+7.1%} flux.1 on {gpus} x {system}")
    for name, errors in groups(runs).items():
        median = statistics.median(map(abs, errors))
        print(f"{name}: median {median:.1%}, from {min(errors):+.1%} to {max(errors):+.1%}")
    print_sweep(runs)


if __name__ == "__main__":
    main()
