"""The keynote's claims, as projected and with measured software, and the pages that show them."""

import math
import runpy
from pathlib import Path

import nbclient
import nbformat
import pytest

import llmsim

ROOT = Path(__file__).resolve().parents[3]
PLAIN = (
    "frontier --engine roofline --model gpt-moe-1.8t --kv-cache fp8 --isl 32k --osl 1k --gpus 64 "
    "--max-ttft 5s --min-tok-s-per-user 20 --mode aggregated"
)
CROSSING = """(() => {
    const texts = [...document.querySelectorAll('text')].filter(
        each => each.textContent && each.getAttribute('opacity') !== '0');
    const boxes = texts.map(each => each.getBoundingClientRect());
    const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]) > 1.5;
    return {labels: texts.length, pairs: boxes.flatMap((a, i) => boxes.flatMap((b, j) =>
        j < i && shared(a, b, 'left', 'right') && shared(a, b, 'top', 'bottom')
            ? [[texts[i].textContent, texts[j].textContent]] : []))};
})()"""


@pytest.fixture(scope="module")
def keynote():
    return llmsim.study("keynote")


@pytest.fixture(scope="module")
def blackwell():
    return llmsim.study("blackwell")


@pytest.fixture(scope="module")
def rows(keynote):
    return {row.id: row for row in keynote.rows}


def test_the_projection_gives_the_published_ladder(rows):
    assert 25 <= rows["keynote"].simulated <= 36
    assert 14 <= rows["same-precision"].simulated <= 22
    assert rows["short-prompts"].simulated < 8
    assert rows["keynote"].of.throughput == pytest.approx(150, rel=0.02)  # As its file says.


def test_two_plain_searches_give_the_keynotes_ratio(cli, rows):
    blackwell, hopper = (
        max(point["output_tok_s_per_gpu"] for point in cli.json(f"{PLAIN} {side}")["points"])
        for side in (
            "--system gb200-nvl72 --weights nvfp4",
            "--system h200-sxm --weights fp8 --tp 64 --ep 1",
        )
    )
    assert blackwell / hopper == pytest.approx(rows["keynote"].simulated, rel=0.01)


def test_a_domain_of_72_takes_most_of_the_ratio(rows):
    assert rows["h200-domain"].simulated < rows["keynote"].simulated / 2


def test_the_measured_ratio_for_short_prompts_is_the_cliff_that_the_text_describes(rows):
    fast, slow = rows["short-prompts-measured"], rows["short-prompts-slower-measured"]
    assert fast.over.point.attention_dp == 1 < slow.over.point.attention_dp
    assert slow.over.throughput > 8 * fast.over.throughput
    assert slow.of.throughput < 2 * fast.of.throughput
    assert slow.simulated < 8
    assert slow.simulated == pytest.approx(rows["short-prompts-slower"].simulated, rel=0.2)


def test_each_claim_is_projected_and_measured(keynote, rows):
    for row in keynote.rows:
        assert row.id == row.claim + ("" if row.projected else "-measured")
        assert row.of.point.projected == row.over.point.projected == row.projected
        assert rows[row.claim].published == rows[f"{row.claim}-measured"].published
    assert {25, 3, 15, 4, 0.77} < {row.published for row in keynote.rows}


def test_each_miss_has_a_cause(keynote):
    for row in keynote.rows:
        if row.projected and row.published and abs(row.simulated / row.published - 1) > 0.1:
            assert row.cause, row.id


def test_each_side_is_the_best_of_its_scenario_and_settings(keynote):
    sides = {side for row in keynote.rows for side in (row.of, row.over) if row.per == "gpu"}
    for side in sides:
        question = {"scenario": side.scenario, "set": side.settings}
        serves = isinstance(side.point, llmsim.Point)
        best = llmsim.frontier(**question).best() if serves else llmsim.train(**question).best
        assert side.point == best
    first = keynote.to_pandas().iloc[0]
    assert (first.id, first.published, first.over_layout) == ("keynote", 30, "TP64 on 64 GPUs")
    assert first.simulated == pytest.approx(first.of_tok_s_per_gpu / first.over_tok_s_per_gpu)


def test_the_causes_multiply_to_projected_over_measured(keynote, rows):
    assert keynote.ladder == ("keynote", "same-precision", "best-layout", "short-prompts")
    for rung in keynote.ladder:
        projected, measured = rows[rung], rows[f"{rung}-measured"]
        for factor, whole in (
            ("factor", projected.simulated / measured.simulated),
            ("of_factor", projected.of.throughput / measured.of.throughput),
            ("over_factor", projected.over.throughput / measured.over.throughput),
        ):
            factors = [getattr(cause, factor) for cause in projected.distance]
            assert math.prod(factors) == pytest.approx(whole, rel=1e-9)


def test_a_setting_reaches_the_sides_that_have_its_keyword(tmp_path, rows):
    (path := tmp_path / "quick.yaml").write_text("version: 1\nextends: keynote\nladder: []\n")
    changes = {"scenario.isl": "8k", "scenario.engine": "vllm", "engine.roofline.flops_share": 0.7}
    changed = {row.id: row for row in llmsim.study(path, set=changes).rows}
    assert changed["gb200-training-measured"].simulated == rows["gb200-training-measured"].simulated
    assert changed["gb200-training"].of.throughput > rows["gb200-training"].of.throughput
    assert changed["keynote"].of.point.projected
    served = llmsim.frontier(scenario="keynote-gb200", isl="8k", engine="vllm")
    assert changed["keynote-measured"].of.point == served.best()


def test_the_frontiers_go_beyond_the_limit(keynote):
    datasets = keynote.plot(kind="frontiers").to_dict()["datasets"].values()
    points = [row for rows in datasets for row in rows if "curve" in row]
    assert {row["curve"].split()[0] for row in points} == {"H200", "B200", "GB200"}
    assert min(row["x"] for row in points) < 20


@pytest.mark.parametrize("name", ["keynote", "blackwell"])
def test_no_labels_cross(name, request, browser, tmp_path):
    request.getfixturevalue(name).plot(tmp_path / "figure.svg")
    (page := tmp_path / "figure.html").write_text((tmp_path / "figure.svg").read_text())
    browser.open(page)
    found = browser.value(CROSSING)
    assert found["labels"] > 200
    assert found["pairs"] == []


def test_a_table_compares_speed_cost_and_profit(blackwell):
    rows = {row.id: row for row in blackwell.rows}
    dearer = llmsim.tco("gb200-nvl72").usd_per_gpu_hour / llmsim.tco("h100-sxm").usd_per_gpu_hour
    for table in ("large-serving", "small-serving", "large-training", "small-training"):
        for way in ("", "-measured"):
            assert rows[f"{table}-h100{way}"].simulated == 1
            speed, value = (rows[f"{table}-gb200{per}{way}"] for per in ("", "-per-dollar"))
            # Electricity follows each side's own draw.
            assert value.simulated == pytest.approx(speed.simulated / dearer, rel=0.03)
    # An output token comes with 8 input tokens, so a million sell for 8 x $10 + $30.
    point = rows["large-serving-b200"].of.point
    revenue = point.output_tok_s_per_gpu * 3600 * 110 / 1e6
    assert point.profit_usd_per_gpu_hour == pytest.approx(revenue - point.cost_usd_per_gpu_hour)


def test_the_pages_have_the_studies_figures(keynote, blackwell, rows):
    pages = runpy.run_path(str(ROOT / "tools" / "study_pages.py"))["pages"]
    for page, text in pages(keynote, blackwell).items():
        assert page.read_text() == text, "run ./dev generate"
    chart = (ROOT / "docs" / "images" / "keynote-distance.svg").read_text()
    assert f">ratio {rows['keynote-measured'].simulated:.1f}x<" in chart


def test_the_notebook_builds_the_same_ladder(tmp_path, keynote, rows):
    notebook = nbformat.read(ROOT / "examples" / "keynote.ipynb", as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert not any("llmsim.study" in cell.source for cell in code)

    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)

    assert all(cell.outputs for cell in code)
    _, *lines = code[1].outputs[0].data["text/plain"].splitlines()
    assert [line.split() for line in lines] == [
        [rung, *(f"{rows[rung + way].simulated:.1f}" for way in ("", "-measured"))]
        for rung in keynote.ladder
    ]
    assert "kernel_efficiency" in code[3].outputs[0].data["text/html"]
    assert "with the change" in code[-1].outputs[0].data["text/plain"]
