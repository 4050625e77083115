"""`predict`, `validate` and `calibrate` on tables of training runs."""

import csv
from pathlib import Path

import pandas
import pytest

import llmsim

MEASURED = Path(__file__).resolve().parents[4] / "shared" / "measurements" / "training.csv"
METRICS = ("step_s", "tok_s_per_gpu", "peak_memory_gib")
JOB = {"model": "llama-3.1-8b", "system": "h100-sxm", "seq_len": 4096, "global_batch": 64}
SCHEDULE = {"tp": 2, "cp": 1, "pp": 1, "micro_batch": 1, "sharding": "zero1", "recompute": "none"}


@pytest.fixture
def runs():
    rows = ({"case_id": f"on-{gpus}", "gpus": gpus} for gpus in (8, 16, 32, 64))
    return pandas.DataFrame(rows).assign(**JOB, **SCHEDULE)


@pytest.fixture
def slower(runs, tmp_path):
    """A table whose steps are 20% longer than predicted, and whose memory is as predicted."""
    answers = llmsim.predict(runs).to_pandas()
    runs.assign(
        measured_step_s=1.2 * answers.predicted_step_s,
        measured_tok_s_per_gpu=answers.predicted_tok_s_per_gpu / 1.2,
        measured_peak_memory_gib=answers.predicted_peak_memory_gib,
    ).to_csv(tmp_path / "slower.csv", index=False)
    return tmp_path / "slower.csv"


def test_a_row_is_predicted_as_train_predicts_it(cli, runs):
    runs.to_csv(cli.folder / "runs.csv", index=False)
    rows = list(csv.DictReader(cli.output("predict runs.csv").splitlines()))
    for row, gpus in zip(rows, runs.gpus, strict=True):
        best = llmsim.train(gpus=gpus, **JOB, **SCHEDULE).best
        assert float(row["predicted_step_s"]) == pytest.approx(best.step_s)
        for metric in METRICS:
            low, middle, high = (float(row[f"{x}_{metric}"]) for x in ("low", "predicted", "high"))
            assert 0 < low < middle < high
    assert "step (s)" in cli.output("predict runs.csv --format table")


def test_a_header_is_found_by_the_columns_of_training_alone(tmp_path):
    (tmp_path / "runs.csv").write_text("My runs\ngpus;seq_len;global_batch\n8;4096;64\n")
    (row,) = llmsim.predict(tmp_path / "runs.csv", model="qwen3-32b", system="b200-sxm").predictions
    assert tuple(forecast.metric for forecast in row.forecasts) == METRICS


@pytest.mark.parametrize("function", [llmsim.predict, llmsim.validate, llmsim.calibrate])
def test_a_flag_that_is_not_modelled_warns_once_and_its_rows_are_answered(slower, function):
    flags = ["cpu_offload", "fp16;cpu_offload", "new_trick;new_trick", "fp16"]
    with pytest.warns(UserWarning) as caught:
        result = function(pandas.read_csv(slower).assign(flags=flags))
    assert [(str(warning.message), warning.filename) for warning in caught] == [
        ("the flag 'cpu_offload' is not modelled, which affects 2 rows", __file__),
        ("the flag 'new_trick' is not modelled, which affects 1 row", __file__),
    ]
    if function is llmsim.predict:
        assert all(row.forecasts for row in result.predictions)
    else:
        assert result.answered == 4


def test_validate_reports_and_charts_each_metric(cli, slower):
    text = cli.output("validate slower.csv --plot errors.svg")
    chart = (cli.folder / "errors.svg").read_text()
    for label in ("step (s)", "trained tok/s/GPU", "memory (GiB)"):
        assert label in text
        assert label in chart
    assert "-16.7%" in text  # 1 / 1.2 - 1
    assert max(map(len, text.splitlines())) <= 100


def test_train_takes_the_file_that_calibrate_writes(cli, slower):
    assert "--framework" in cli.output("calibrate slower.csv --output mine.yaml")
    best = llmsim.train(gpus=16, framework=cli.folder / "mine.yaml", **JOB, **SCHEDULE).best
    assert best.step_s == pytest.approx(pandas.read_csv(slower).measured_step_s[1], rel=0.05)


@pytest.mark.skipif(not MEASURED.exists(), reason="needs the measured tables")
@pytest.mark.filterwarnings("ignore:the flag")
def test_measured_columns_change_no_prediction():
    table = pandas.read_csv(MEASURED)
    inputs = table.drop(columns=[key for key in table if key.startswith("measured_")])
    answers = llmsim.predict(inputs).to_pandas()
    assert answers.predicted_step_s.notna().mean() >= 0.98
    assert answers.equals(llmsim.predict(MEASURED).to_pandas())
