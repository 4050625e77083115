"""The Python functions and their results."""

import dataclasses
import inspect
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import llmsim

QUESTION = {"model": "llama-3.1-8b", "system": "h200-sxm", "isl": 1024, "osl": 256}
LAYOUT_KEYS = ("system", "tp", "pp", "ep", "attention_dp", "dp", "concurrency")


def estimate(**keywords):
    return llmsim.estimate(**QUESTION | keywords)


def test_a_keyword_gives_what_its_flag_gives(cli):
    answer = estimate(tp=2, concurrency=8, kv_cache="fp8", overlap=False)
    line = "estimate --model llama-3.1-8b --system h200-sxm --isl 1k --osl 256"
    printed = cli.json(f"{line} --tp 2 --concurrency 8 --kv-cache fp8 --overlap false")
    assert json.loads(json.dumps(dataclasses.asdict(answer))) == printed


def test_frontier_takes_every_keyword_of_estimate():
    frontier_keywords = inspect.signature(llmsim.frontier).parameters.keys()
    assert inspect.signature(llmsim.estimate).parameters.keys() - frontier_keywords == {
        "dot",
        "graph",
        "launch",
        "requests_per_s",
    }


@pytest.mark.parametrize(
    "function",
    [
        llmsim.estimate,
        llmsim.frontier,
        llmsim.model,
        llmsim.plan,
        llmsim.sensitivity,
        llmsim.tco,
        llmsim.hardware,
    ],
)
def test_no_keyword_is_ignored(function):
    keywords = inspect.signature(function).parameters.keys()
    priced = QUESTION | {"input_price": 1, "output_price": 2}
    question = {key: value for key, value in priced.items() if key in keywords}
    if function is llmsim.plan:
        question["requests_per_s"] = 1
    for key in keywords - {"progress", "ignore_key", "time_unit", "hash_block_size"}:
        with pytest.raises(llmsim.InputError, match="nonsense"):
            function(**question | {key: "nonsense/x"})


def test_estimate_reproduces_every_point(small_frontier):
    for point in small_frontier.points:
        again = estimate(**{key: getattr(point, key) for key in LAYOUT_KEYS}, **point.choices)
        assert vars(point).items() <= vars(again).items()


def test_best_is_the_most_throughput_that_is_interactive_enough(small_frontier):
    curve = [point for point in small_frontier.points if point.system == "gaudi3"]
    for point in curve:
        assert small_frontier.best(point.tok_s_per_user, system="gaudi3") == point
    most = max(point.output_tok_s_per_gpu for point in small_frontier.points)
    assert small_frontier.best().output_tok_s_per_gpu == most
    assert small_frontier.best(min_tok_s_per_user=1e9) is None


@pytest.mark.parametrize(
    "keywords",
    [{"system": "h200"}, {"min_tok_s_per_user": -1}, {"min_tok_s_per_user": float("nan")}],
)
def test_best_refuses_bad_input(small_frontier, keywords):
    with pytest.raises(llmsim.InputError, match=next(iter(keywords))):
        small_frontier.best(**keywords)


def test_data_frame_has_a_row_for_each_point(small_frontier):
    frame = small_frontier.to_pandas()
    assert list(frame.concurrency) == [point.concurrency for point in small_frontier.points]
    assert list(frame.usd_per_m_output_tokens.isna()) == list(frame.system == "gaudi3")


def test_values_from_a_data_frame_are_keywords(small_frontier):
    row = small_frontier.to_pandas().iloc[0]
    again = estimate(**row[list(LAYOUT_KEYS)], **row.choices)
    assert again.tpot_ms == row.tpot_ms


def test_results_are_frozen_and_pickle(small_frontier):
    for result in (small_frontier, estimate(), llmsim.model("dbrx")):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy, hash(copy)) == (result, hash(result))
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.model = "another"


def test_errors_carry_their_parts_through_pickle():
    with pytest.raises(llmsim.InfeasibleError) as infeasible:
        estimate(model="llama-3.1-405b")
    copy = pickle.loads(pickle.dumps(infeasible.value))
    assert (copy.limit, str(copy)) == ("memory", str(infeasible.value))
    assert copy.reason.rstrip(".") in str(copy)
    assert copy.fix.rstrip(".") in str(copy)

    with pytest.raises(ValueError, match=r"^--isl: ") as refused:
        estimate(isl=-1)
    assert type(pickle.loads(pickle.dumps(refused.value))) is llmsim.InputError


@pytest.mark.parametrize(
    "keywords",
    [{"isl": None}, {"isl": 1.5}, {"tp": True}, {"tp": [1, 2]}, {"set": 5}, {"system": []}],
)
def test_a_value_of_the_wrong_type_is_bad_input(keywords):
    with pytest.raises(llmsim.InputError, match=f"--{next(iter(keywords))}"):
        llmsim.frontier(**QUESTION | keywords)


def test_set_takes_a_mapping_or_texts():
    changed = estimate(set={"gpu.hbm_bandwidth": "9.6 TB/s", "model.tied_embeddings": True})
    assert changed == estimate(set=["gpu.hbm_bandwidth=9.6TB/s", "model.tied_embeddings=true"])
    assert changed.tpot_ms < estimate().tpot_ms


def test_paths_may_be_path_objects(named_system, tmp_path):
    graph = tmp_path / "step.dot"
    answer = estimate(system=named_system("mine"), dot=graph)
    assert (answer.system, answer.tpot_ms) == ("mine", estimate().tpot_ms)
    assert graph.read_text().startswith("digraph")


def test_prefill_workers_have_the_decode_shape_unless_given_their_own():
    assert estimate(tp=2, dp=3, mode="disaggregated").gpus == 3 * 2 + 2
    assert estimate(tp=2, dp=3, prefill_dp=4).gpus == 3 * 2 + 4 * 2
    assert estimate(tp=2, dp=3, prefill_pp=3).gpus == 3 * 2 + 3


def test_an_infeasible_system_among_several_is_a_warning():
    systems = ("a100-sxm-40gb", "b300-sxm")
    with pytest.warns(UserWarning, match="a100-sxm-40gb") as caught:
        front = llmsim.frontier("llama-3.1-70b", systems, isl=1024, osl=256, gpus=1)
    assert caught[0].filename == __file__
    assert front.best(system="a100-sxm-40gb") is None


def test_progress_rises_and_can_stop_the_search():
    shares = []
    llmsim.frontier(**QUESTION, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        llmsim.frontier(**QUESTION, progress=interrupt)


def test_searches_from_several_threads_agree():
    with ThreadPoolExecutor(3) as pool:
        fronts = set(pool.map(lambda n: llmsim.frontier(**QUESTION, gpus=8, threads=n), (1, 2, 3)))
    assert len(fronts) == 1
