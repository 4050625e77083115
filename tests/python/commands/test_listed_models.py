"""Models that list their operators, in each command."""

import csv
import dataclasses
import math
from pathlib import Path

import pytest

import llmsim

MODEL = """version: 1
blocks:
  - count: 2
    positions: 100
    operators:
      - {name: window, convolution: {inputs: 64, outputs: 128, kernel: 3, bias: true}}
      - {group_norm: {channels: 128}}
      - {attention: {heads: 2, head_dim: 64}}
      - {elementwise: {values: 256}}
      - {gather: {rows: 1M, width: 16, source: fabric}}
"""
JOB = {"system": "h100-sxm", "gpus": 8, "global_batch": 64}
TRAIN = "train --system h100-sxm --gpus 8 --global-batch 64 --model"


def written(text=MODEL):
    Path("net.yaml").write_text(text)
    return "net.yaml"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_model_counts_it_and_saves_it(cli):
    summary = llmsim.model(written(), save_model="saved.yaml")
    assert summary.active_params == 2 * (9 * 64 * 128 + 128 + 2 * 128)
    assert summary.total_params == summary.active_params + 2 * 16_000_000
    assert summary.forward_flops == 2 * (2 * 100 * 9 * 64 * 128 + 4 * 100 * 100 * 128)
    assert llmsim.train("saved.yaml", **JOB).best == llmsim.train("net.yaml", **JOB).best
    text = cli.output("model net.yaml")
    assert "forward pass" in text
    assert "KV" not in text


def test_sweeps_and_pages_count_samples():
    swept = llmsim.sweep(written(), command="train", **JOB | {"gpus": [4, 8]})
    assert "samples/s" in swept.to_text()
    assert "Days" not in swept.to_text()
    assert "Samples/s per GPU" in swept.plot().to_json()
    llmsim.report("mlperf-dlrm-h100", output="page.html")
    assert "Trained samples per dollar" in Path("page.html").read_text()


def test_train_counts_samples(cli):
    best = cli.json(TRAIN, written(), "--tokens", "6400")["best"]
    assert best["samples_per_s"] == pytest.approx(64 / best["step_s"])
    assert best["days"] == pytest.approx(100 * best["step_s"] / 86_400)
    assert best["usd"] > 0
    assert best["low_step_s"] is None
    (row,) = csv.DictReader(cli.output(TRAIN, "net.yaml", "--format", "csv").splitlines())
    assert float(row["samples_per_s"]) == best["samples_per_s"]
    text = cli.output(TRAIN, "net.yaml", "--tokens", "1M", "--scaling")
    assert "samples/s/GPU" in text
    assert "token" not in text
    assert "tok/s" not in text


def test_its_graph_is_timed_and_edited():
    graph = llmsim.cost_graph(written(), **JOB)
    timing = graph.time()
    assert timing.total_ms == pytest.approx(sum(op.time_ms for op in timing.operators))
    assert "window" in graph.to_dot()
    before = graph.train()
    assert before.best == llmsim.train("net.yaml", **JOB).best
    (window,) = graph.find("window")
    graph.replace(window, dataclasses.replace(graph.at(window).work, kernel=5))
    added = 2 * 3 * 2 * 100 * (25 - 9) * 64 * 128
    assert graph.train().flops_per_token == before.flops_per_token + added
    graph.insert_after(window, "norm", llmsim.GroupNorm(channels=128, positions=1e6))
    assert graph.train().best.step_s > before.best.step_s
    with pytest.raises(llmsim.InputError, match="groups: must divide"):
        graph.replace(window, llmsim.Convolution(inputs=64, outputs=64, groups=5))


def test_compare_credits_memory_for_tables_that_leave_the_host(cli):
    assert llmsim.compare("mlperf-rgat-h100", "mlperf-rgat-gb200").factors["memory_capacity"] > 1
    assert "samples/s/GPU" in cli.output("compare mlperf-dlrm-h100 mlperf-dlrm-gb200")
    with pytest.raises(llmsim.InputError, match="counts samples and the other tokens"):
        llmsim.compare("mlperf-bert-h100", "mlperf-lora-h100")


def test_the_models_to_serve_are_listed_apart():
    assert all(llmsim.model(name).forward_flops is None for name in llmsim.model_names())
    assert len(llmsim.listed_model_names()) == 6
    assert all(llmsim.model(name).forward_flops for name in llmsim.listed_model_names())


def test_a_setting_for_language_models_leaves_the_other_runs_of_a_study_alone():
    plain, changed = (
        {row.id: row.simulated for row in llmsim.study("mlperf", set=settings).rows}
        for settings in ({}, {"scenario.recompute": "full", "scenario.seq_len": 4096})
    )
    assert changed["bert-gb200-vs-h100"] == plain["bert-gb200-vs-h100"]
    assert changed["h100-8192-minutes"] != plain["h100-8192-minutes"]


def test_the_study_splits_each_ratio_and_shows_what_it_took():
    study = llmsim.study("mlperf")
    split = {row.id.removesuffix("-gb200-vs-h100"): row for row in study.rows if row.factors}
    assert split.keys() == {"stable-diffusion", "rgat", "bert", "dlrm", "retinanet"}
    for row in split.values():
        assert math.prod(row.factors.values()) == pytest.approx(row.simulated)
    assert split["stable-diffusion"].factors["samples"] == pytest.approx(2_240_000 / 1_792_000)
    assert "4000 gives" in split["rgat"].working
    assert len(study.assumptions) == 2 * 5 + 1


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        (llmsim.frontier, {}),
        (llmsim.estimate, {"concurrency": 4}),
        (llmsim.cost_graph, {"concurrency": 4}),
        (llmsim.replay, {"concurrency": 4}),
        (llmsim.plan, {"requests_per_s": 4}),
    ],
)
def test_it_is_not_served(command, keywords):
    with pytest.raises(llmsim.InputError, match=r"bert-large lists its operators.*llmsim train"):
        command("bert-large", "h100-sxm", isl=100, osl=100, **keywords)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"tp": 2}, "--tp 1.*Nearest fix: use --tp 1"),
        ({"recompute": "full"}, "--recompute none"),
        ({"seq_len": 512}, "must be 1 or left out"),
        ({"task": "lora"}, "must be pretrain"),
        ({"kernel_speed": 0}, "kernel.speed"),
        ({"step_overhead": "-1 ms"}, "step.overhead"),
        ({"host_tables": True, "set": {"system.host_cache": "null"}}, "host_cache"),
    ],
)
def test_what_it_cannot_train_with_is_refused(keywords, said):
    with pytest.raises(llmsim.InputError, match=said):
        llmsim.train(written(), **JOB, **keywords)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("inputs: 64", "inputs: 0", r"operators\.0\.convolution\.inputs: .*16777216"),
        ("kernel: 3", "kernel: -3", r"convolution\.kernel"),
        ("kernel: 3", "groups: 3", "groups: must divide the 64 inputs"),
        ("kernel: 3", "kernal: 3", "kernel"),
        ("positions: 100", "positions: 1e300", r"blocks\.0\.positions"),
        ("count: 2", "count: 0", r"blocks\.0\.count"),
        ("values: 256", "values: 1e12", r"elementwise\.values"),
        ("rows: 1M, width: 16", "rows: 1T, width: 1m", "hold more than"),
        ("source: fabric", "source: disk", "hbm, fabric"),
        ("width: 16", "width: 16, sums: 101", r"gather\.sums"),
        ("{group_norm: {channels: 128}}", "{name: none}", "needs exactly one of matmul"),
        ("blocks:", "hidden: 64\nblocks:", "hidden"),
        ("blocks:", "blocks:\n  - {count: 1, mlp: {width: 8}}", "mlp"),
    ],
)
def test_a_fault_in_its_file_is_named(old, new, said):
    with pytest.raises(llmsim.InputError, match=rf"net\.yaml:\d+.*{said}"):
        llmsim.model(written(MODEL.replace(old, new)))
