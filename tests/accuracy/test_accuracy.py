"""The errors and their limits in docs/accuracy.md, and the physics that a fit must not bend."""

import functools

import pytest
from accuracy_page import MEASUREMENTS, documented, needs_measurements

import llmsim

SECTIONS = ("Serving", "Kernels")
FILES = {"kernels": ("gemm", "attention", "moe", "collectives"), "serving": ("serving",)}

# The table, metric and mode (None for all) of each figure in docs/accuracy.md.
FIGURES = {
    "TPOT": ("serving", "tpot_ms", None),
    "Throughput": ("serving", "output_tok_s_per_gpu", None),
    "TTFT": ("serving", "ttft_ms", None),
    "Disaggregated TPOT": ("serving", "tpot_ms", "disaggregated"),
    "Disaggregated throughput": ("serving", "output_tok_s_per_gpu", "disaggregated"),
    "Disaggregated TTFT": ("serving", "ttft_ms", "disaggregated"),
    "GEMM": ("gemm", "us", None),
    "Decode attention": ("attention", "us", "decode attention"),
    "Prefill attention": ("attention", "us", "prefill attention"),
    "MoE": ("moe", "us", None),
    "Collective in one domain": ("collective", "us", "collective in one domain"),
    "Collective across domains": ("collective", "us", "collective across domains"),
    "Expert exchange in one domain": ("collective", "us", "exchange in one domain"),
    "Expert exchange across domains": ("collective", "us", "exchange across domains"),
}
METRICS = sorted({(table, metric) for table, metric, _ in FIGURES.values()})


@functools.cache
def validation(kind, leave_out):
    files = [MEASUREMENTS / f"{name}.csv" for name in FILES[kind]]
    return llmsim.validate(files, leave_out=leave_out)


def errors(leave_out, table, metric, mode=None):
    result = validation("serving" if table == "serving" else "kernels", leave_out)
    wanted = (table, metric, "mode" if mode else "all", mode)
    (found,) = (e for e in result.errors if (e.table, e.metric, e.by, e.group) == wanted)
    return found


def test_the_page_gives_every_figure():
    assert {figure for _, figure, _ in documented("Median", *SECTIONS)} == set(FIGURES)


@needs_measurements
@pytest.mark.parametrize(("leave_out", "figure", "percent"), documented("Median", *SECTIONS))
def test_the_median_error_is_the_documented_one(leave_out, figure, percent):
    assert 100 * errors(leave_out, *FIGURES[figure]).median == pytest.approx(percent, abs=0.5)


@needs_measurements
@pytest.mark.parametrize(("leave_out", "figure", "limit"), documented("Limit", *SECTIONS))
def test_the_median_error_is_within_its_limit(leave_out, figure, limit):
    assert 100 * errors(leave_out, *FIGURES[figure]).median <= limit
    # Leaving rows out refits the constants, so only None puts the shipped ones to the test.
    assert 100 * errors(None, *FIGURES[figure]).median <= limit


@needs_measurements
@pytest.mark.parametrize("leave_out", ["layout", None], ids=["layout", "shipped"])
def test_mean_error_of_tpot(leave_out):
    assert errors(leave_out, "serving", "tpot_ms").mean <= 0.15


@needs_measurements
@pytest.mark.parametrize(
    ("kind", "leave_out"),
    [("kernels", each) for each in (None, "layout")]
    + [("serving", each) for each in (None, "layout", "model", "system")],
)
def test_what_has_run_gets_an_answer(kind, leave_out):
    result = validation(kind, leave_out)
    assert result.answered >= 0.99 * result.cases


@needs_measurements
@pytest.mark.parametrize(("table", "metric"), METRICS)
def test_the_80_percent_interval_holds_about_that_share(table, metric):
    assert 0.72 <= errors("layout", table, metric).coverage <= 0.88


def lone_user(bandwidth):
    job = {"weights": "fp8", "isl": 1024, "osl": 1024, "concurrency": 1, "tp": 1}
    settings = {"gpu.hbm_bandwidth": bandwidth}
    return llmsim.estimate("llama-3.3-70b", "h200-sxm", **job, set=settings)


def test_twice_the_bandwidth_halves_the_time_to_stream_the_weights():
    # By hand: 80 layers x 8,192 x (10,240 + 8,192 + 3 x 28,672) bytes, and a 16-bit output head of
    # 128,256 x 8,192, are 70.55 GB: 14.70 ms at 4.8 TB/s, and 7.35 ms at 9.6 TB/s.
    matmuls = {"qkv projection", "output projection", "mlp up", "mlp down", "output head"}
    slow, fast = lone_user("4.8 TB/s"), lone_user("9.6 TB/s")
    times = []
    for estimate, by_hand in ((slow, 14.70), (fast, 7.35)):
        streaming = [op for op in estimate.decode_step.operators if op.name in matmuls]
        assert [op.bound for op in streaming] == ["memory"] * len(matmuls)
        assert sum(op.speed_of_light_ms for op in streaming) == pytest.approx(by_hand, rel=0.002)
        times.append(sum(op.time_ms for op in streaming))

    # A kernel's launch does not shrink, so the time falls by a little less than half.
    assert 0.5 <= times[1] / times[0] <= 0.58
    # The user gains those 7.35 ms, over a share of the datasheet that lies between 70% and 100%.
    assert 7.35 <= slow.tpot_ms - fast.tpot_ms <= 7.35 / 0.7
