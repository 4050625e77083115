"""MLPerf's workloads that are no language models: their fit, and their errors."""

import statistics

import pytest
import workloads
from accuracy_page import MEASUREMENTS, needs_measurements, table_rows

import llmsim


@pytest.fixture(scope="module")
def rows():
    return {row.id: row for row in llmsim.study("mlperf").rows}


@needs_measurements
@pytest.mark.parametrize("workload", workloads.WORKLOADS)
def test_a_scenario_holds_the_fit_to_its_hopper_runs(workload):
    hopper = [run for run in workloads.read_runs(MEASUREMENTS) if run.system in workloads.HOPPER]
    fitted = workloads.fit(hopper, workload)
    for run in hopper:
        if run.workload == workload:
            assert workloads.error(run) == pytest.approx(workloads.error(run, **fitted), abs=0.02)


@pytest.mark.parametrize(
    "workload",
    [
        *workloads.WORKLOADS[:-1],
        pytest.param("retinanet", marks=pytest.mark.xfail(strict=True, reason="it is 27% high")),
    ],
)
def test_a_ratio_is_within_a_fifth(rows, workload):
    row = rows[f"{workload}-gb200-vs-h100"]
    assert row.simulated == pytest.approx(row.published, rel=0.2)


@needs_measurements
def test_the_errors_are_the_documented_ones():
    groups = workloads.groups(workloads.read_runs(MEASUREMENTS))
    assert statistics.median(map(abs, groups["Blackwell up to 72 GPUs"])) < 0.2
    documented = {name: cells for name, *cells in table_rows("training.md", "Other workloads")}
    for name, errors in groups.items():
        fresh = [statistics.median(map(abs, errors)), min(errors), max(errors)]
        runs, *percents = (float(cell.rstrip("%")) for cell in documented[name])
        assert runs == len(errors)
        assert [100 * each for each in fresh] == pytest.approx(percents, abs=1), name
