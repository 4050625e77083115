"""The cost graph: listed, edited and timed."""

import copy
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

import llmsim
from llmsim import AttentionShape, Elementwise, InputError, Matmul, TokenCollective, decode_batch

LOAD = {"system": "h200-sxm", "isl": 2000, "osl": 500, "concurrency": 64}
# 32 layers, 4,096 wide, with 8 KV heads of 128.
LLAMA = LOAD | {"model": "llama-3.1-8b", "set": {"gpu.hbm_bandwidth": "2 TB/s"}}
EXPERTS = {"model": "deepseek-v3", "ep": 16, "attention_dp": 16}
RUN = {
    "model": "llama-3.1-8b",
    "system": "h200-sxm",
    "gpus": 8,
    "seq_len": 4096,
    "global_batch": 64,
}


def path_ms(timing):
    return sum(link.time_ms for link in timing.critical_path)


def row_of(timing, id):
    return next(row for row in timing.operators if row.id == id)


@pytest.mark.parametrize(
    "keywords",
    [
        {"model": "qwen3-32b", "tp": 2, "weights": "int4-g32"},
        EXPERTS | {"overlap": True},
        EXPERTS | {"draft_tokens": 2, "acceptance_rate": 0.8},
        {"model": "llama-3.1-70b", "tp": 2, "pp": 3},
        {"model": "qwen3-32b", "tp": 2, "prefill_tp": 4},
        {"model": "qwen3-next-80b-a3b", "tp": 4},
        {"model": "gpt-oss-120b", "tp": 2},
    ],
    ids=str,
)
def test_an_unedited_graph_reproduces_estimate_and_its_path_sums_to_its_total(keywords):
    plain = llmsim.estimate(**LOAD, **keywords)
    graph = llmsim.cost_graph(**LOAD, **keywords)
    for op in graph.operators():
        graph.replace(op.id, op.work)
    assert graph.estimate() == llmsim.estimate(**LOAD, **keywords, graph=graph) == plain
    assert graph.time().total_ms == plain.decode_step.time_ms
    for batch in (None, decode_batch(64, 2048), llmsim.prefill_batch(2, 4096)):
        assert path_ms(graph.time(batch)) == pytest.approx(graph.time(batch).total_ms, rel=1e-9)


def test_a_matrix_moves_weights_and_time_by_its_size():
    before = llmsim.cost_graph(**LLAMA, weights="fp8")
    graph = before.copy()
    (up,) = graph.find("mlp up")
    graph.replace(up, Matmul(inputs=8192, outputs=4096))
    adapter = graph.insert_after(up, "adapter", Matmul(4096, 64, encoding="bf16"))
    moved = graph.estimate().memory.weight_bytes - before.estimate().memory.weight_bytes
    assert moved == 32 * (8192 * 4096 + 2 * 4096 * 64 - 4096 * 28_672)
    # 32 x (33,554,432 B of weights + 64 tokens x 12,288 values x 2 B) / 2 TB/s.
    timing = graph.time(decode_batch(64, 2048))
    assert row_of(timing, up).speed_of_light_ms == pytest.approx(0.562036736, rel=1e-9)
    assert graph.at(adapter).needs == (up,)
    assert "no measured row has an edited cost graph" in graph.estimate().caveats

    graph.remove(adapter)
    graph.replace(up, before.at(up).work)
    assert graph.operators() == before.operators()


def test_fewer_kv_heads_shrink_the_cache_of_a_copy_alone():
    before = llmsim.cost_graph(**LLAMA)
    for graph in (copy.copy(before), copy.deepcopy(before)):
        (id,) = graph.find("decode attention")
        graph.replace(id, replace(graph.at(id).work, kv_heads=2))
        sizes = [each.estimate().memory.kv_bytes_per_sequence for each in (graph, before)]
        assert 4 * sizes[0] == sizes[1]


@pytest.mark.parametrize("added", [40, 200])
def test_a_layer_takes_hundreds_of_operators(added):
    graph = llmsim.cost_graph(**LLAMA)
    before = graph.time().total_ms
    (last,) = graph.find("mlp down")
    for _ in range(added):
        last = graph.insert_after(last, "extra", Matmul(1000, 100))
    timing = graph.time()
    assert timing.total_ms - before == pytest.approx(added * row_of(timing, last).time_ms)
    assert path_ms(timing) == pytest.approx(timing.total_ms, rel=1e-9)
    # 32 layers x 100,000 weights x 2 B each, at 2 TB/s.
    bound = graph.estimate(engine="weights-only").decode_step.time_ms
    plain = llmsim.estimate(**LLAMA, engine="weights-only").decode_step.time_ms
    assert bound - plain == pytest.approx(added * 0.0032)


def test_a_collective_hides_behind_a_matmul_that_does_not_need_it():
    graph = llmsim.cost_graph(**LLAMA, tp=2)
    before = graph.time().total_ms
    up = graph.at(graph.find("mlp up")[0])
    sent = graph.insert_after(up.needs[0], "side", TokenCollective("all_gather", 16))
    assert graph.time().total_ms > before
    graph.set_needs(up.id, up.needs)
    assert graph.time().total_ms == pytest.approx(before, rel=1e-12)
    assert not row_of(graph.time(), sent).critical


def test_a_timing_is_a_table_a_chart_and_a_drawing():
    graph = llmsim.cost_graph(**LOAD, **EXPERTS)
    graph.insert_after(0, 'a "new" one\\', Elementwise(traffic_bytes=100))
    timing = graph.time()
    frame = timing.to_pandas()
    assert frame[frame.critical].time_ms.sum() == pytest.approx(timing.total_ms)
    assert frame.time_ms.sum() > timing.total_ms
    assert "routed experts" in timing.plot().to_json()
    assert "routed experts" in timing._repr_html_()
    assert r'label="a \"new\" one\\\n' in graph.to_dot()


@pytest.mark.parametrize("size", [0, -1, math.inf, math.nan, "wide", None])
def test_a_bad_size_is_refused_by_name(size):
    graph = llmsim.cost_graph(**LLAMA)
    for name, work in {
        "inputs": Matmul(size, 8),
        "traffic": Elementwise(size),
        "widths": AttentionShape(8, 1, size),
        "per_token": TokenCollective(per_token_bytes=size),
    }.items():
        with pytest.raises(InputError, match=name):
            graph.replace(1, work)
    with pytest.raises(InputError, match="sequences"):
        graph.time(decode_batch(size, 8))


def test_bad_edits_are_refused_and_change_nothing():
    graph = llmsim.cost_graph(**LLAMA)
    before = graph.operators()
    with pytest.raises(InputError, match="cycle"):
        graph.set_needs(graph.find("mlp up")[0], graph.find("mlp down"))
    with pytest.raises(InputError, match="no operator 9999"):
        graph.remove(9999)
    for id in ("mlp up", graph.find("mlp up"), 2**40):
        with pytest.raises(InputError, match="id: "):
            graph.replace(id, Matmul(8, 8))
    with pytest.raises(InputError, match="fp8"):
        graph.replace(1, Matmul(8, 8, encoding="fp9"))
    with pytest.raises(InputError, match="Matmul"):
        graph.replace(1, "matmul")
    assert graph.operators() == before


def test_a_graph_without_weights_is_refused():
    graph = llmsim.cost_graph(**LLAMA, engine="weights-only")
    for op in graph.operators():
        graph.replace(op.id, TokenCollective(per_token_bytes=1))
    with pytest.raises(InputError, match="no weights"):
        graph.estimate()


def test_a_graph_serves_only_what_it_was_built_for(tmp_path):
    graph = llmsim.cost_graph(**LLAMA)
    assert graph.estimate(requests_per_s=2).requests_per_s == pytest.approx(2)
    for change in ({"tp": 2}, {"model": "qwen3-8b"}, {"kv_cache": "fp8"}):
        with pytest.raises(InputError, match="built for another"):
            llmsim.estimate(**LLAMA | change, graph=graph)
    for lossy in ({"launch": "vllm"}, {"save_scenario": tmp_path / "a.yaml"}):
        with pytest.raises(InputError, match="edits"):
            graph.estimate(**lossy)
    with pytest.raises(InputError, match="graph"):
        llmsim.estimate(**LLAMA, graph="step.dot")
    with pytest.raises(InputError, match="--isl"):
        llmsim.cost_graph(**RUN, isl=100)
    with pytest.raises(llmsim.InfeasibleError):
        llmsim.cost_graph(**LOAD, model="deepseek-v3")


def test_a_point_stands_for_its_keywords():
    point = llmsim.frontier("qwen3-32b", "h200-sxm", isl=1000, osl=200, gpus=8).best(50)
    assert llmsim.cost_graph(point).estimate().tpot_ms == point.tpot_ms


def test_a_training_graph_reproduces_train_and_counts_an_edit():
    pins = {"tp": 1, "pp": 1, "cp": 1, "sharding": "zero1"}
    plain = llmsim.train(**RUN, **pins)
    graph = llmsim.cost_graph(**RUN, **pins)
    assert graph.train().best == plain.best
    graph.insert_after(graph.find("mlp down")[0], "extra", Matmul(1000, 1000))
    edited = llmsim.train(**RUN, **pins, graph=graph)
    # Adam keeps 12 bytes a parameter, split over 8 GPUs.
    assert edited.best.memory.optimizer_bytes - plain.best.memory.optimizer_bytes == 48e6
    with pytest.raises(InputError, match="edits"):
        edited.scaling()
    with pytest.raises(InputError, match="train"):
        graph.estimate()


def test_the_docstrings_are_the_comments_of_the_headers():
    folder = Path(__file__).resolve().parents[3] / "include" / "llmsim"
    text = (folder / "graph.hpp").read_text() + (folder / "operator.hpp").read_text()
    comments = re.sub(r"[\s/]+", " ", text)
    graph = llmsim.CostGraph
    for each in (graph, graph.replace, graph.set_needs, graph.time, decode_batch, Matmul):
        assert " ".join(each.__doc__.partition("Attributes:")[0].split()) in comments
