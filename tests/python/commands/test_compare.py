"""`compare`, and studies whose rows compare scenarios."""

import math
import pickle

import pytest

import llmsim

FILES = {
    "a.yaml": """title: <b>Old</b>
model: llama-3.1-8b
system: h100-sxm
isl: 1k
osl: 256
gpus: 4
tp: 4
mode: aggregated
min_tok_s_per_user: 100
assumptions:
  gpu.hbm_bandwidth: {title: HBM, value: 3 TB/s, source: A guess, sweep: [0.1 TB/s, 6 TB/s]}
""",
    "b.yaml": "extends: a.yaml\ntitle: New\nsystem: b200-sxm\nweights: fp8\ntp: null\n",
    "mine.yaml": """title: Mine
rows:
  - {id: claim, title: New over old, published_under: 8, of: b.yaml, over: a.yaml}
""",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(f"version: 1\n{text}")


def drawn(chart):
    """Every row of data in a chart."""
    return [row for rows in chart.to_dict()["datasets"].values() for row in rows]


@pytest.mark.parametrize(
    ("per", "key"),
    [
        ("gpu", "output_tok_s_per_gpu"),
        ("dollar", "output_tokens_per_usd"),
        ("watt", "output_tok_s_per_mw"),
    ],
)
def test_the_factors_multiply_to_the_ratio_of_two_frontiers(per, key):
    a, b = (getattr(llmsim.frontier(scenario=name).best(), key) for name in ("a.yaml", "b.yaml"))
    result = llmsim.compare("a.yaml", "b.yaml", per=per)
    assert result.ratio == pytest.approx(b / a)
    assert math.prod(result.factors.values()) == pytest.approx(b / a)
    assert math.prod(step.factor for step in result.waterfall) == pytest.approx(b / a)
    assert sum(result.shares.values()) == pytest.approx(1)


def test_a_projections_constant_needs_a_projection(recwarn):
    change = {"engine.roofline.flops_share": 0.7}
    with pytest.warns(UserWarning, match="add --set scenario.engine=roofline"):
        idle = llmsim.compare("a.yaml", "b.yaml", set=change)
    assert idle.ratio == llmsim.compare("a.yaml", "b.yaml").ratio
    assert "trtllm" in idle.to_text()
    llmsim.compare("a.yaml", "b.yaml", set=change | {"scenario.engine": "roofline"})
    assert not recwarn


def test_swapping_inverts_each_factor_and_the_order_changes_none():
    there = llmsim.compare("a.yaml", "b.yaml", order="layout_freedom")
    back = llmsim.compare("b.yaml", "a.yaml")
    assert there.waterfall[0].causes == ("layout_freedom",)
    assert there.factors == pytest.approx({cause: 1 / f for cause, f in back.factors.items()})
    assert there.factors["precision"] > 1
    assert [there.factors[cause] for cause in ("workload", "limits", "model")] == [1, 1, 1]


@pytest.mark.parametrize("name", ["a.yaml", "mlperf-lora-h100"])
def test_a_scenario_against_itself_gives_one(name):
    result = llmsim.compare(name, name)
    assert {result.ratio, *result.factors.values()} == {1}
    assert result.to_pandas().share.isna().all()
    assert "differ in nothing" in result._repr_html_()


def test_the_report_names_the_direction_estimates_and_infeasible_mixtures(cli):
    big = "version: 1\nextends: a.yaml\nmodel: llama-3.1-70b\nsystem: gb300-nvl72\ntp: 1\n"
    (cli.folder / "big.yaml").write_text(big + "min_tok_s_per_user: 5\n")
    result = llmsim.compare("a.yaml", "big.yaml", per="dollar")
    assert result.infeasible_mixtures > 0
    assert math.prod(result.factors.values()) == pytest.approx(result.ratio)
    text = cli.output("compare a.yaml big.yaml --per dollar")
    assert text.startswith("B over A is")
    assert "(estimate) per dollar" in text
    assert f"{result.infeasible_mixtures} had no feasible point" in text
    assert max(map(len, text.splitlines())) <= 100


def test_an_infeasible_side_gives_status_3(cli):
    result = cli.run("compare a.yaml b.yaml --set scenario.max_ttft=1us")
    assert (result.returncode, result.stdout) == (3, "")
    assert "in a.yaml, " in result.stderr
    assert "tokens/s/user at best" in result.stderr


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"b": "mlperf-lora-h100"}, "one kind"),
        ({"b": "absent.yaml"}, "absent.yaml"),
        ({"per": "rack"}, "--per"),
        ({"order": ["flop"]}, "flops"),
        ({"plot": "chart.txt"}, "--plot"),
    ],
)
def test_bad_input_is_refused(keywords, said):
    with pytest.raises(llmsim.InputError, match=said):
        llmsim.compare(**{"a": "a.yaml", "b": "b.yaml"} | keywords)


def test_results_pickle_and_names_stay_text():
    for result in (llmsim.compare("a.yaml", "b.yaml"), llmsim.study("mine.yaml")):
        again = pickle.loads(pickle.dumps(result))
        assert (again, hash(again)) == (result, hash(result))
        assert "<b>Old" not in again._repr_html_()
        assert "&lt;b&gt;Old" in again._repr_html_()


def test_a_study_shows_a_missed_limit_and_its_assumptions(cli):
    text = " ".join(cli.output("study mine.yaml --set scenario.min_tok_s_per_user=5000").split())
    assert all(part in text for part in ("under 8x", "no answer", "limit of 5", "A guess"))


def test_the_charts_of_a_study_follow_its_files_and_its_settings():
    shorter = {"scenario.osl": 64}
    result = llmsim.study("mine.yaml", set=shorter)
    bars = {row.get("value"): row for row in drawn(result.plot(kind="assumptions"))}
    faster = llmsim.compare("a.yaml", "b.yaml", set=shorter | {"gpu.hbm_bandwidth": "6 TB/s"})
    assert bars["6 TB/s"]["ratio"] == faster.ratio
    assert bars["0.1 TB/s"]["label"] == "no ratio"
    assert bars["3 TB/s"]["label"].endswith("assumed")

    (own,) = (cell for cell in drawn(result.plot(kind="map")) if cell["own"])
    assert own["ratio"] == result.rows[0].simulated

    one, two = (llmsim.frontier(scenario="a.yaml", tp=tp, set=shorter).best() for tp in (1, 2))
    change = abs(two.output_tok_s_per_gpu / one.output_tok_s_per_gpu - 1)
    assert f"{change:.0%} at 100 " in result.plot(kind="tp").title.subtitle[1]


@pytest.mark.parametrize("limit", [100, 5000])
def test_the_figure_is_saved_with_progress(limit, tmp_path):
    shares = []
    settings = {"scenario.min_tok_s_per_user": limit}
    llmsim.study("mine.yaml", set=settings, plot="all.svg", progress=shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1)
    assert "The ratio over input length" in (tmp_path / "all.svg").read_text()
