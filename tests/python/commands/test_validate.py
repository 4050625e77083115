"""`validate`, on rows whose errors are known because the tests made them."""

from xml.etree import ElementTree

import pandas
import pytest

import llmsim
from llmsim._readers import microbench as _microbench

GEMM = "case_id,system,dtype,m,n,k,measured_us\ng1,{},bf16,64,4096,4096,17\n"


def overall(result, metric):
    return next(each for each in result.errors if (each.by, each.metric) == ("all", metric))


def test_errors_are_shares_of_the_measured_value(synthetic_rows):
    rows = synthetic_rows().head(5)
    rows["measured_tpot_ms"] /= [1.0, 1.1, 0.95, 1.02, 11]
    tpot = overall(llmsim.validate(rows), "tpot_ms")
    # By hand, from errors of 0, +0.1, -0.05, +0.02 and +10. The p90 lies 0.6 of the way to 10.
    expected = (5, 0.05, 10.17 / 5, 0.1 + 0.6 * 9.9, 0.02, 0.8)
    assert (
        tpot.cases,
        tpot.median,
        tpot.mean,
        tpot.p90,
        tpot.bias,
        tpot.coverage,
    ) == pytest.approx(expected)


def test_frames_hold_the_errors_or_the_cases(synthetic_rows):
    result = llmsim.validate([synthetic_rows("vllm"), synthetic_rows("sglang")])
    errors, cases = result.to_pandas(), result.to_pandas(cases=True)
    assert set(errors[errors.by == "engine"].group) == {"vllm", "sglang"}
    assert len(cases) == 2 * 12 * 3
    assert list(cases.predicted) == pytest.approx(list(cases.measured))


def test_the_report_has_groups_a_chart_and_failures_in_100_columns(cli, synthetic_rows):
    rows = pandas.concat([synthetic_rows("vllm"), synthetic_rows("sglang")], ignore_index=True)
    rows.loc[0, "model"] = "llama-3.1-405b"
    rows.to_csv(cli.folder / "rows.csv")
    (cli.folder / "gemm.csv").write_text(GEMM.format("h100-sxm"))
    text = cli.output("validate rows.csv --threads 1 gemm.csv --plot chart.svg")
    for said in ("24 of 25 rows", "flatter", "sglang", "gemm time (us)", "┤", "does not fit"):
        assert said in text
    assert "Each measurement" not in text
    assert max(map(len, text.splitlines())) <= 100
    drawing = ElementTree.parse(cli.folder / "chart.svg").getroot()
    assert (
        sum(each.get("aria-roledescription") == "circle" for each in drawing.iter()) == 23 * 3 + 1
    )


def test_a_few_rows_are_listed_and_their_names_stay_text(cli):
    name = "</script><b>[bold]x" + "y" * 60
    (cli.folder / "gemm.csv").write_text(GEMM.format("h100-sxm").replace("g1", name))
    text = cli.output("validate gemm.csv --plot chart.html")
    assert all(said in text for said in ("Each measurement", "<b>[bold]x", "17.0"))
    assert max(map(len, text.splitlines())) <= 100
    assert name not in (cli.folder / "chart.html").read_text()
    assert "<b>" not in llmsim.validate(cli.folder / "gemm.csv")._repr_html_()


def test_leave_out_learns_from_the_other_rows(cli, synthetic_rows):
    synthetic_rows(set="engine.serving.step_overhead=6ms").to_csv(cli.folder / "rows.csv")
    shipped = llmsim.validate(cli.folder / "rows.csv")
    refitted = llmsim.validate(cli.folder / "rows.csv", leave_out="layout")
    assert overall(refitted, "tpot_ms").median < overall(shipped, "tpot_ms").median
    assert "flatter" not in cli.output("validate rows.csv --leave-out layout")


def test_rows_that_all_fail_are_bad_input(synthetic_rows):
    with pytest.raises(llmsim.InputError, match="does not fit"):
        llmsim.validate(synthetic_rows().assign(model="llama-3.1-405b"))


def test_no_gpu_is_said_and_nothing_is_invented(monkeypatch):
    monkeypatch.setattr(_microbench, "_DRIVER_NODES", ())
    with pytest.raises(llmsim.InputError, match="no NVIDIA GPU"):
        llmsim.validate(gpu=True)


@pytest.mark.parametrize("keep", [False, True])
def test_gpu_validates_the_tables_of_a_run(monkeypatch, tmp_path, keep):
    written = []

    def run_microbench(folder, system):
        written.append(folder / "gemm.csv")
        written[0].write_text(GEMM.format(""))
        return _microbench.MicrobenchRun(system or "h100-sxm", "a stand-in", tuple(written))

    monkeypatch.setattr(_microbench, "run_microbench", run_microbench)
    with pytest.raises(llmsim.InputError, match="vllm"):
        llmsim.validate(gpu=True, engine="vlm")
    assert not written
    result = llmsim.validate(gpu=True, output=tmp_path / "kept" if keep else None)
    assert (result.device, result.predictions[0].system) == ("a stand-in", "h100-sxm")
    assert written[0].exists() == keep
