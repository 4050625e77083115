"""The errors of training and their limits, and the figures that the manual gives for them."""

import csv
import functools
import re

import pytest
from accuracy_page import MEASUREMENTS, ROOT, documented, needs_measurements, table_rows

import llmsim

TABLE = MEASUREMENTS / "training.csv"

# The metric and mode (None for all) of each figure in docs/scoreboard.md.
FIGURES = {
    "Dense step": ("step_s", "dense training"),
    "MoE step": ("step_s", "MoE training"),
    "Memory": ("peak_memory_gib", None),
}
LIMITS = {"Dense step": 8, "MoE step": 15, "Memory": 15}

pytestmark = pytest.mark.filterwarnings("ignore:.*is not modelled")


@functools.cache
def validation(leave_out):
    return llmsim.validate(TABLE, leave_out=leave_out)


def errors(leave_out, figure):
    metric, mode = FIGURES[figure]
    wanted = (metric, "mode" if mode else "all", mode)
    (found,) = (e for e in validation(leave_out).errors if (e.metric, e.by, e.group) == wanted)
    return found


def test_the_page_gives_every_figure_and_limit():
    assert len(documented("Median", "Training")) == 3 * len(FIGURES)
    assert {figure: limit for _, figure, limit in documented("Limit", "Training")} == LIMITS


@needs_measurements
@pytest.mark.parametrize(
    ("column", "field", "within"),
    [
        ("Median", "median", 0.5),
        ("Mean", "mean", 0.5),
        ("p90", "p90", 1),
        ("Bias", "bias", 0.5),
        ("Inside", "coverage", 2),
    ],
)
def test_the_errors_are_the_documented_ones(column, field, within):
    for leave_out, figure, percent in documented(column, "Training"):
        fresh = 100 * getattr(errors(leave_out, figure), field)
        assert fresh == pytest.approx(percent, abs=within), (leave_out, figure)


# Leaving rows out refits the constants, so only None puts the shipped ones to the test.
@needs_measurements
@pytest.mark.parametrize("leave_out", ["layout", None], ids=["series", "shipped"])
def test_the_errors_are_within_their_limits(leave_out):
    for figure, limit in LIMITS.items():
        assert 100 * errors(leave_out, figure).median <= limit, figure
    assert errors(leave_out, "Dense step").p90 <= 0.2


@needs_measurements
@pytest.mark.parametrize("leave_out", [None, "layout", "model", "system"])
def test_what_has_run_gets_an_answer(leave_out):
    result = validation(leave_out)
    assert result.answered >= 0.98 * result.cases


@needs_measurements
@pytest.mark.parametrize("figure", ["Dense step", "MoE step"])
def test_the_80_percent_interval_holds_about_that_share(figure):
    assert 0.72 <= errors("layout", figure).coverage <= 0.88


@needs_measurements
def test_the_shipped_fit_has_every_row_but_those_of_the_study():
    with TABLE.open() as file:
        measured = {row["case_id"] for row in csv.DictReader(file)}
    studied = set(
        re.findall(r"mlperf-v\S+-llama-[\w.-]+", (ROOT / "studies/mlperf.yaml").read_text())
    )
    assert len(studied) == 8
    assert studied <= measured
    fitted = (ROOT / "hardware/engines/_fitted.yaml").read_text()
    common_row = fitted.split("\ntraining:\n")[1].splitlines()[0]
    assert f"fitted to {len(measured - studied)} rows" in common_row


def test_the_study_gives_the_documented_figures():
    header, *rows = table_rows("studies.md", "The MLPerf study")
    rows = [row for row in rows if len(row) == len(header)]
    on_the_page = {
        name: float(re.sub(r"[^\d.]", "", cell)) for name, _, _, cell, _ in rows if name != "---"
    }
    fresh = {row.id: row.simulated for row in llmsim.study("mlperf").rows}
    assert fresh == pytest.approx(on_the_page, rel=0.01)
