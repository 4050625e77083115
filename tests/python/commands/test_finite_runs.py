"""A measured open load came to an end, so `validate` and the fit answer it even past capacity."""

from itertools import pairwise

import pandas
import pytest

import llmsim

JOB = {"model": "llama-3.1-8b", "system": "h100-sxm", "engine": "vllm", "isl": 3000, "osl": 200}
LAYOUTS = [{}, {"prefill_tp": 1}, {"prefill_tp": 1, "prefill_dp": 4}]


def capacity(layout):
    return llmsim.estimate(**JOB, **layout, concurrency=10**9).requests_per_s


def judged(rates, **cells):
    rows = [{**JOB, **cells, "requests_per_s": rate, "measured_ttft_ms": 900} for rate in rates]
    return llmsim.validate(pandas.DataFrame(rows)).predictions


def ttft(prediction):
    return prediction.forecasts[0].predicted


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ttft_has_no_jump_at_capacity(layout):
    most = capacity(layout)
    shares = [1 - 1e-4, 1 - 1e-6, 1, 1 + 1e-6, 1 + 1e-4]
    rows = judged([share * most for share in shares], **layout)
    for below, above in pairwise(rows):
        assert ttft(above) == pytest.approx(ttft(below), rel=0.02)
    assert f"near the capacity of {most:.3g}" in " ".join(rows[1].caveats)
    assert f"over the capacity of {most:.3g}" in " ".join(rows[3].caveats)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_run_well_within_capacity_is_the_steady_state(layout):
    rates = [share * capacity(layout) for share in (0.01, 0.5, 0.9)]
    steady = [llmsim.estimate(**JOB, **layout, requests_per_s=rate).ttft_ms for rate in rates]
    assert [ttft(row) for row in judged(rates, **layout)] == pytest.approx(steady, rel=1e-12)


@pytest.mark.parametrize("share", [1.5, 4])
def test_an_overloaded_run_is_close_to_its_replay(share):
    most = capacity({})
    (row,) = judged([share * most], requests=4000)
    replayed = llmsim.replay(**JOB, requests_per_s=share * most, requests=4000)
    assert ttft(row) == pytest.approx(replayed.ttft_ms.mean, rel=0.2)
    assert row.forecasts[2].predicted == pytest.approx(most * JOB["osl"])


def test_predict_takes_a_stated_length_of_run_as_validate_does():
    rate = 0.99999 * capacity({})
    row = {**JOB, "requests_per_s": rate, "requests": 300}
    (short,) = llmsim.predict(pandas.DataFrame([row])).predictions
    assert ttft(short) == ttft(judged([rate], requests=300)[0])
    assert ttft(short) < llmsim.estimate(**JOB, requests_per_s=rate).ttft_ms


def test_the_fit_learns_from_rows_that_it_thinks_overloaded():
    most = capacity({})
    rows = [
        {**JOB, "requests_per_s": rate, "measured_output_tok_s_per_gpu": rate * JOB["osl"]}
        for rate in (1.08 * most, 1.1 * most, 1.12 * most)
    ]
    fit = llmsim.calibrate(pandas.DataFrame(rows))
    assert fit.after[0].median < fit.before[0].median / 2
