"""A sweep's grid, rows, files and executors."""

import csv
import itertools
import json
import pickle
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import llmsim
from llmsim._workflows.sweep import spread

pytestmark = pytest.mark.filterwarnings("ignore:.*cells failed")

SMALL = {"model": "llama-3.1-8b", "system": "h200-sxm", "isl": 512, "osl": 64}
FLAGS = "--model llama-3.1-8b --system h200-sxm --isl 512 --osl 64"
# Llama 3.1 405B has 810 GB of weights, and two H200s hold 282 GB.
MIXED = SMALL | {"model": ["llama-3.1-8b", "llama-3.1-405b", "nonesuch"], "gpus": [1, 2]}


def estimates(**keywords):
    return llmsim.sweep(command="estimate", **SMALL | keywords)


def test_each_row_is_the_best_point_of_its_own_frontier_in_grid_order():
    systems, lengths, rates = ["h200-sxm", "b200-sxm"], ["1k", "256"], ["2TB/s", "9TB/s"]
    limits = {"osl": 64, "gpus": 1, "min_tok_s_per_user": 50}
    result = llmsim.sweep(
        "llama-3.1-8b", systems, isl=lengths, vary={"gpu.hbm_bandwidth": rates}, **limits
    )
    assert result.varied == ("system", "isl", "gpu.hbm_bandwidth")
    cells = itertools.product(systems, lengths, rates)
    for row, (system, isl, rate) in zip(result.rows, cells, strict=True):
        assert [row[key] for key in result.varied] == [system, isl, rate]
        change = {"gpu.hbm_bandwidth": rate}
        front = llmsim.frontier("llama-3.1-8b", system, isl=isl, set=change, **limits)
        assert row["output_tok_s_per_gpu"] == max(p.output_tok_s_per_gpu for p in front.points)
        assert row["tok_s_per_user"] >= 50


def test_all_points_are_those_of_the_frontier():
    rows = llmsim.sweep(**SMALL, gpus=1, all_points=True).rows
    points = llmsim.frontier(**SMALL, gpus=1).points
    assert [row["ttft_ms"] for row in rows] == [point.ttft_ms for point in points]


def test_training():
    job = {"model": "llama-3.1-8b", "system": "h100-sxm", "seq_len": 2048, "global_batch": 64}
    frame = llmsim.sweep(command="train", gpus=[8, 16], **job).to_pandas()
    runs = [llmsim.train(gpus=gpus, **job) for gpus in (8, 16)]
    assert list(frame.step_s) == [run.best.step_s for run in runs]
    assert set(frame) >= set(runs[0].to_pandas())


def test_a_scenario_is_the_base_and_its_systems_are_an_axis(tmp_path):
    path = tmp_path / "base.yaml"
    path.write_text("version: 1\nmodel: qwen3-8b\nsystem: [h100-sxm, b200-sxm]\nisl: 1k\nosl: 64\n")
    rows = llmsim.sweep(command="estimate", scenario=path, vary="isl=128,256").rows
    cells = itertools.product(["h100-sxm", "b200-sxm"], [128, 256])
    for row, (system, isl) in zip(rows, cells, strict=True):
        assert (row["system"], row["isl"]) == (system, isl)
        assert row["ttft_ms"] == llmsim.estimate("qwen3-8b", system, isl=isl, osl=64).ttft_ms


def test_failed_cells_are_rows():
    with pytest.warns(UserWarning, match="4 of 6 cells failed"):
        frame = llmsim.sweep(**MIXED).to_pandas()
    assert list(frame.given_gpus) == [1, 2] * 3
    assert list(frame.error.isna()) == list(frame.gpus.notna()) == [True] * 2 + [False] * 4
    assert "limit: memory" in frame.error[2] or "limit: gpus" in frame.error[2]
    assert "unknown model" in frame.error[4]


def test_one_valid_cell_is_enough():
    result = estimates(model=["nonesuch", "qwen3-8b"], system=["nowhere", "h200-sxm"])
    assert [row["error"] is None for row in result.rows] == [False, False, False, True]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"concurency": [1, 2]}, "did you mean --concurrency"),
        ({"seq_len": 8}, "--command train"),
        ({"dot": "graph.dot"}, "no flag of a sweep"),
        ({"command": "plan"}, "one of frontier, estimate, train"),
        ({"osl": None}, "needs --osl"),
        ({"model": "nonesuch"}, "unknown model"),
        ({"max_ttft": [5, 10]}, "--max-ttft"),
        ({"vary": "gpu.hbm_bandwith=1TB/s,2TB/s"}, "hbm_bandwith"),
        ({"vary": "gpu.tdp=1W,,2W"}, "PATH=VALUE,VALUE"),
        ({"vary": "isl=1,2"}, "given twice"),
        ({"tp": []}, "1 to 250,000 values"),
        ({"tp": itertools.count(1)}, "1 to 250,000 values"),
        ({"tp": range(1000), "pp": range(1000)}, "3,000,000 cells"),
        ({"output": "rows.xlsx"}, ".csv or .parquet"),
        ({"threads": 0}, "from 1 to"),
        ({"threads": 1, "scheduler": "tcp://127.0.0.1:1"}, "not both"),
    ],
)
def test_a_mistake_in_every_cell_stops_at_once(keywords, message):
    done = []
    with pytest.raises(llmsim.InputError, match=message):
        llmsim.sweep(**SMALL | {"isl": [1, 2, 3]} | keywords, progress=done.append)
    assert not done


def test_a_comma_inside_a_value_does_not_split_it():
    rows = estimates(vary="system.scale_up={domain: 8, latency: 1us},{domain: 4}").rows
    assert [row["system.scale_up"] for row in rows] == ["{domain: 8, latency: 1us}", "{domain: 4}"]


def test_a_warning_of_many_cells_is_given_once(monkeypatch):
    def warning_estimate(**keywords):
        warnings.warn("in every cell", stacklevel=1)
        return llmsim.estimate(**keywords)

    warning_estimate.__wrapped__ = llmsim.estimate
    monkeypatch.setitem(llmsim._workflows.sweep.cell.COMMANDS, "estimate", warning_estimate)
    with pytest.warns(UserWarning, match="in every cell") as caught:
        estimates(concurrency=[1, 2, 3])
    assert len(caught) == 1


def test_cells_in_flight_are_bounded(monkeypatch):
    monkeypatch.setattr(spread, "MOST_IN_FLIGHT", 3)
    done, backlog = [], []

    class Counting(ThreadPoolExecutor):
        def submit(self, *call):
            backlog.append(len(backlog) + 1 - len(done))
            return super().submit(*call)

    with Counting(2) as pool:
        estimates(concurrency=range(1, 41), executor=pool, progress=done.append)
    assert max(backlog) <= 3
    assert done == [n / 40 for n in range(1, 41)]


def test_processes_give_the_rows_of_threads_and_results_pickle():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        result = llmsim.sweep(**MIXED, executor=pool)
    assert pickle.loads(pickle.dumps(result)) == llmsim.sweep(**MIXED)


def test_dask_gives_the_rows_of_threads(cli):
    distributed = pytest.importorskip("distributed")
    expected = llmsim.sweep(**MIXED)
    private = {"host": "127.0.0.1", "dashboard_address": None}
    # Without a dashboard the scheduler still serves its health, on every interface by default.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(1, 2, scheduler_kwargs=quiet, **private) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert llmsim.sweep(**MIXED, executor=client.get_executor()) == expected
        line = f"sweep {FLAGS} --model llama-3.1-405b nonesuch --gpus 1 2 --scheduler"
        assert cli.json(line, cluster.scheduler_address)["rows"] == list(expected.rows)


@pytest.mark.parametrize(
    ("module", "keywords", "extra"),
    [
        ("pyarrow", {"output": "rows.parquet"}, "parquet"),
        ("distributed", {"scheduler": "tcp://127.0.0.1:1"}, "dask"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, module, keywords, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(llmsim.InputError, match=rf"llmsim\[{extra}\]"):
        estimates(**keywords)


@pytest.mark.parametrize("address", ["", "bogus://127.0.0.1:1", "127.0.0.1", "127.0.0.1:port"])
def test_a_malformed_scheduler_is_refused(address):
    pytest.importorskip("distributed")
    with pytest.raises(llmsim.InputError, match="must be an address"):
        estimates(scheduler=address)


def test_parquet_holds_the_frame(tmp_path):
    pytest.importorskip("pyarrow")
    import pandas

    result = llmsim.sweep(**MIXED, output=tmp_path / "rows.parquet")
    frame = pandas.read_parquet(tmp_path / "rows.parquet")
    pandas.testing.assert_frame_equal(frame, result.to_pandas())


def test_the_file_is_the_printed_csv_and_holds_no_formula(cli):
    line = f"sweep --command estimate {FLAGS} --model =1+1 --tp 1 2 --output rows.csv --format csv"
    printed = cli.output(line)
    assert [path.name for path in cli.folder.iterdir()] == ["rows.csv"]
    assert (cli.folder / "rows.csv").read_text() == printed
    rows = list(csv.DictReader(printed.splitlines()))
    assert [row["model"] for row in rows] == ["llama-3.1-8b"] * 2 + ["'=1+1"] * 2
    assert isinstance(json.loads(rows[0]["choices"]), dict)


def test_the_report_shows_failures_within_100_columns(cli):
    report = cli.output(f"sweep {FLAGS} --model llama-3.1-405b --gpus 1 2")
    assert "4 cells, 2 failed" in report
    assert "nothing is feasible" in report
    assert max(map(len, report.splitlines())) <= 100
