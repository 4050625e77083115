"""`study`: published figures beside simulated ones."""

import csv
import pickle

import pytest

import llmsim

SCENARIO = """version: 1
model: llama-3.1-8b
system: h100-sxm
gpus: 8
seq_len: 4096
global_batch: 32
"""
STUDY = """version: 1
title: <b>Mine</b>
notes: [A note.]
runs:
  small: {scenario: small.yaml, samples: 3200, eval_time: 60 s, scaling_factor: 1}
rows:
  - {id: time, title: =1+1, published: 5, measure: minutes, of: small}
  - {id: itself, title: Never published, measure: speedup, of: small, over: small}
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "small.yaml").write_text(SCENARIO)
    (tmp_path / "mine.yaml").write_text(STUDY)
    return tmp_path / "mine.yaml"


def minutes(**changes):
    """100 steps and a minute of evaluation."""
    job = {"gpus": 8, "seq_len": 4096, "global_batch": 32} | changes
    return 100 * llmsim.train("llama-3.1-8b", "h100-sxm", **job).best.step_s / 60 + 1


def test_the_built_in_study(cli):
    rows = cli.json("study mlperf")["rows"]
    assert {row["id"]: row["published"] for row in rows}["h100-8192-minutes"] == 20.8
    assert all(row["simulated"] > 0 for row in rows)
    text = cli.output("study mlperf")
    assert all(row["id"] in text for row in rows)
    assert "measured on 8,192 H100s" in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 100


def test_the_catalogue_is_listed(cli):
    assert "mlperf" in cli.output("study --help").partition("\nstudies:\n")[2]
    assert "mlperf" in llmsim.study_names()
    assert "mlperf-405b-h100" in llmsim.scenario_names()


def test_a_file_is_reported_with_its_gap_its_working_and_its_notes(cli, mine):
    text = cli.output("study", mine)
    assert f"{minutes() / 5 - 1:+.1%}" in text
    assert text.index("gap") < text.index("100 steps x") < text.index("A note.")
    rows = list(csv.DictReader(cli.output("study", mine, "--format", "csv").splitlines()))
    assert [(row["title"], row["published"]) for row in rows] == [
        ("'=1+1", "5.0"),
        ("Never published", ""),
    ]


def test_a_setting_changes_every_side(mine):
    faster = {"gpu.hbm_bandwidth": "9 TB/s"}
    time, itself = llmsim.study(mine, set=faster | {"scenario.recompute": "full"}).rows
    assert time.simulated == pytest.approx(minutes(recompute="full", set=faster))
    assert time.simulated != pytest.approx(minutes())
    assert itself.simulated == 1


def test_a_side_that_does_not_fit_has_no_answer(cli, mine):
    result = llmsim.study(mine, set="scenario.gpus=1")
    assert result.to_pandas().simulated.isna().all()
    assert "does not fit" in result.rows[0].working
    assert "no answer" in cli.output("study", mine, "--set", "scenario.gpus=1")


def test_runs_are_drawn_beside_their_published_figures(mine, tmp_path):
    result = llmsim.study(mine, plot=tmp_path / "rows.svg")
    assert ">5 min<" in (tmp_path / "rows.svg").read_text()
    with pytest.raises(llmsim.InputError, match="two serving scenarios"):
        result.plot(kind="map")


def test_a_result_pickles_and_shows_in_a_notebook(mine):
    result = llmsim.study(mine)
    assert pickle.loads(pickle.dumps(result)) == result
    assert "&lt;b&gt;Mine" in result._repr_html_()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("study", "needs STUDY"),
        ("study mlprf", "mlperf"),
        ("study absent.yaml", "absent.yaml"),
        ("study mlperf --set scenario.seqlen=8", "seq_len"),
        ("study mlperf --set scenario.tp", "PATH=VALUE"),
    ],
)
def test_bad_input_gets_one_line(cli, line, said):
    result = cli.run(line)
    assert (result.returncode, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert said in message
