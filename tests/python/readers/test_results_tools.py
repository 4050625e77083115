"""guidellm, inference-perf, trtllm-bench, InferenceX and printed blocks. Values are by hand."""

import json

import pytest
from result_samples import (
    INFERENCE_PERF,
    INFERENCEX,
    PRINTED,
    TRTLLM,
    cells,
    guidellm,
    hinted,
    noted,
    read,
    rows,
    without,
)

import llmsim
from llmsim import InputError

MEASURED = "measured_ttft_ms measured_tpot_ms measured_output_tok_s"
LOAD = "load concurrency requests_per_s"
LAYOUT = "tp attention_dp ep dp prefill_tp prefill_attention_dp prefill_ep prefill_dp"


def validated(folder, content, **flags):
    (folder / "run").write_text(content if isinstance(content, str) else json.dumps(content))
    return llmsim.validate(folder / "run", **flags).predictions


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("content", "engine"),
    [(PRINTED, "vllm,"), (guidellm(), ","), (INFERENCE_PERF, ","), (TRTLLM, "trtllm,1.0.0")],
    ids=["printed", "guidellm", "inference-perf", "trtllm-bench"],
)
def test_every_tool_gives_what_a_table_of_the_same_run_gives(tmp_path, content, engine):
    header = f"isl osl concurrency requests latency_stat engine engine_version {MEASURED}"
    table = header.replace(" ", ",") + f"\n1000,101,4,10,mean,{engine},100,19,202\n"
    (ours,), (typed,) = (
        validated(tmp_path, each, model="qwen3-8b", system="h100-sxm") for each in (content, table)
    )
    assert len(ours.forecasts) == 3 and ours.forecasts == typed.forecasts


# Printed blocks.

OLD = "".join(
    line for line in PRINTED.splitlines(True) if not line.startswith(("Failed", "Max", "Peak"))
)


def block(load):
    return PRINTED.replace("Maximum request concurrency:             4", load)


@pytest.mark.parametrize("prefix", ["", "2026-03-01T10:00:00Z ", "[pod/b-0] INFO ", "\x1b[0m 3: "])
def test_a_log_with_several_blocks(prefix):
    log = (
        "Namespace(backend='openai', model='Qwen/Qwen3-8B', num_prompts=12, request_rate=inf)\n"
        f"Traffic request rate: 2.0\nMaximum request concurrency: None\n{OLD}"
        "INFO SpecDecoding metrics: Draft tokens: 7\nINFO MoE backend: trtllm\n"
        f"{PRINTED}{block('')}{block('Request rate configured (RPS): 2.10')}"
    )
    (table,) = read("".join(prefix + line for line in log.splitlines(True)))
    loads = ["open - 2", "closed 4 -", "offline - -", "open - 2.1"]
    assert [cells(table, LOAD, row) for row in range(4)] == loads
    assert {cells(table, f"isl osl {MEASURED}", row) for row in range(4)} == {"1000 101 100 19 202"}
    assert table.hints["model"] == "qwen3-8b" and noted(table, "run:5: 2 requests failed")


def test_an_old_block_takes_its_load_from_the_command_or_from_littles_law():
    (alone,) = read(OLD)
    assert alone.hints["concurrency"] == "4" and noted(alone, "does not record its load")
    commands = "vllm serve m --tensor-parallel-size 2\nvllm bench serve \\\n --max-concurrency 5\n"
    (table,) = read(commands + OLD)
    assert cells(table, LOAD) == "closed 5 -" and noted(table, "tensor-parallel-size=2")


def test_sglangs_block():
    (table,) = read(
        "==== Serving Benchmark Result ====\nBackend: sglang\nTraffic request rate: 2.0\n"
        "Max request concurrency: not set\nSuccessful requests: 10\nTotal input tokens: 10000\n"
        "Total generated tokens: 1010\nTotal generated tokens (retokenized): 990\n"
        "Output token throughput (tok/s): 202.00\nConcurrency: 4.00\nAccept length: 2.40\n"
        "Mean E2E Latency (ms): 2000.00\nMean TTFT (ms): 100.00\nMean ITL (ms): 45.00\n"
    )
    assert cells(table, f"engine osl {LOAD} {MEASURED}") == "sglang 101 open - 2 100 19 202"
    assert hinted(table, "draft_tokens accepted_tokens") == "2 2.4"


def test_vllms_drafts_are_read_and_a_cut_block_is_refused():
    drafts = "Acceptance length: 2.50\nDrafts: 400\nDraft tokens: 1200\nMean ITL"
    (table,) = read(PRINTED.replace("Mean ITL", drafts))
    assert hinted(table, "draft_tokens accepted_tokens") == "3 2.5"
    with pytest.raises(InputError, match=r"^run:16: the block is cut short"):
        read(PRINTED + PRINTED[: PRINTED.index("Total gen")])


# guidellm, inference-perf and trtllm-bench.


def test_a_sweep_of_guidellm():
    (table,) = read(
        guidellm(
            {"type_": "synchronous"},
            {"type_": "throughput", "max_concurrency": 4},
            {"type_": "throughput", "max_concurrency": 512},
            {"type_": "constant", "rate": 2.1, "max_concurrency": 512},
            {"type_": "poisson", "rate": 50, "max_concurrency": 4},
            failed=1,
        )
    )
    loads = ["closed 1 -", "closed 4 -", "offline - -", "open - 2.1", "closed 4 -"]
    assert [cells(table, LOAD, row) for row in range(5)] == loads
    assert cells(table, "case_id", 4) == "run#5" and noted(table, "#5: 2 requests failed")


def test_guidellms_first_reports():
    (new,) = guidellm()["benchmarks"]
    old = {"args": new["config"], "worker": {"backend_model": "Qwen/Qwen3-8B"}}
    old["request_totals"] = new["metrics"].pop("request_totals")
    assert read({"benchmarks": [old | {"metrics": new["metrics"]}]}) == read(guidellm())


@pytest.mark.parametrize(
    "content",
    [
        guidellm({}, time_to_first_token_ms=0, inter_token_latency_ms=0),
        without(TRTLLM, "streaming_metrics"),
        {
            "load_summary": {"count": 10},
            "successes": INFERENCE_PERF["successes"]
            | {"latency": {"request_latency": {"mean": 2.0}, "time_to_first_token": None}},
        },
    ],
)
def test_a_run_that_did_not_stream_gives_throughput_and_users(content):
    (table,) = read(content)
    assert (cells(table, MEASURED), table.hints["concurrency"]) == ("- - 202", "4")
    assert noted(table, "did not stream")


@pytest.mark.parametrize(
    ("asked", "sent", "load"), [(2, 2.1, "open - 2"), (3, 2.1, "open - 2.1"), (9, 2, "closed - -")]
)
def test_inference_perf_at_a_rate(asked, sent, load):
    done = without(INFERENCE_PERF["successes"], "prompt_tokens") | {"prompt_len": {"mean": 900}}
    done["prompt_tokens"] = {"total": 9000, "cached": 2250}
    summary = {"requested_rate": asked, "achieved_rate": sent}
    (table,) = read({"load_summary": summary, "successes": done, "failures": {"count": 3}})
    assert cells(table, f"isl {LOAD}") == f"900 {load}"
    assert float(table.hints["prefix_hit_rate"]) == 0.25 and noted(table, "3 requests failed")


def test_trtllm_bench_states_its_deployment():
    engine = {"quantization": "NVFP4", "kv_cache_dtype": "FP8"}
    world = {"tp_size": 4, "pp_size": 2, "ep_size": 4, "world_size": 8, "max_num_tokens": 2048}
    (table,) = read(TRTLLM | {"engine": engine, "world_info": world | {"max_batch_size": 2}})
    assert hinted(table, "weights kv_cache tp pp ep prefill_chunk") == "nvfp4 fp8 4 2 4 2048"
    assert noted(table, "--attention-dp 4") and noted(table, "max_batch_size 2")
    assert noted(*read(TRTLLM | {"engine": {"quantization": "W4A8_AWQ"}}), "give --weights")


# InferenceX.

# 3,600 output tokens/s over the 8 GPUs that decode, and 39,600 in all over 12.
POOLS = without(INFERENCEX, "tp dp_attention") | {
    **{"disagg": True, "framework": "dynamo-trt", "num_prefill_gpu": 4, "num_decode_gpu": 8},
    **{"prefill_tp": 2, "prefill_dp_attention": "false", "prefill_num_workers": 2},
    **{"decode_tp": 8, "decode_ep": 8, "decode_dp_attention": "true", "decode_num_workers": 1},
    **{"output_tput_per_gpu": 450, "tput_per_gpu": 3300},
}
FIGURES = "tput_per_gpu output_tput_per_gpu mean_ttft mean_tpot mean_e2el"
SERVED = without(INFERENCEX, f"hw tp {FIGURES}") | {
    **{"hardware": "h200", "disagg": False, "prefill_tp": 4, "decode_tp": 4, "prefill_ep": 4},
    **{"num_prefill_gpu": 16, "num_decode_gpu": 16, "prefill_num_workers": 0},
    "metrics": {key: INFERENCEX[key] for key in FIGURES.split()},
}


@pytest.mark.parametrize(
    ("row", "layout"),
    [
        (INFERENCEX, "4 1 1 1 - - - -"),
        (INFERENCEX | {"dp_attention": "true", "ep": 4}, "1 4 4 1 - - - -"),
        (without(INFERENCEX, "isl osl"), "4 1 1 1 - - - -"),
        (without(INFERENCEX, "output_tput_per_gpu"), "4 1 1 1 - - - -"),
        (INFERENCEX | {"isl": 1800, "osl": 180}, "4 1 1 1 - - - -"),
        (SERVED, "4 1 4 1 - - - -"),
        (POOLS, "1 8 8 1 2 1 1 2"),
        (without(POOLS, "isl osl") | {"decode_tp": 1}, "1 8 8 1 2 1 1 2"),
        (
            POOLS | {"decode_tp": 0, "num_decode_gpu": 0, "output_tput_per_gpu": 900},
            "2 1 1 2 - - - -",
        ),
    ],
)
def test_every_shape_of_an_inferencex_row(row, layout):
    (table,) = read(row)
    assert cells(table, f"isl osl {LOAD} {MEASURED}") == "1800 180 closed 40 - 210 10 3600"
    assert hinted(table, f"system weights {LAYOUT}") == f"h200-sxm fp8 {layout}"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"hw": "b200-trt", "framework": "trt"}, "trtllm - nvfp4"),
        ({"hw": "mi355x", "framework": "atom"}, "other - mxfp4"),
        ({"model": "openai/gpt-oss-120b", "image": "x/sglang:v0.5.3-cu129"}, "sglang 0.5.3 mxfp4"),
    ],
)
def test_inferencex_names_its_software(change, expected):
    (table,) = read(INFERENCEX | {"precision": "fp4"} | change)
    assert f"{cells(table, 'engine engine_version')} {table.hints['weights']}" == expected


@pytest.mark.parametrize(
    ("row", "why"),
    [
        (INFERENCEX | {"spec_decoding": "mtp"}, "draft_tokens"),
        (INFERENCEX | {"mtp": "on"}, "draft_tokens"),
        (INFERENCEX | {"dcp_size": 2}, "context parallelism"),
        (INFERENCEX | {"disagg": True}, "no prefill_tp"),
        (without(INFERENCEX, "isl osl output_tput_per_gpu"), "lengths are omitted"),
        (POOLS | {"num_prefill_gpu": 6}, "num_prefill_gpu is 6"),
        (POOLS | {"prefill_hw": "h100", "decode_hw": "h200"}, "one system"),
    ],
)
def test_a_row_that_would_be_misread_is_left_out(row, why):
    with pytest.raises(InputError, match=why):
        read(row)
    (table,) = read([row, INFERENCEX])
    assert len(rows(table)) == 1 and noted(table, why)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_flag_does_not_make_one_system_of_several(tmp_path):
    listed = [INFERENCEX | {"hw": hw} for hw in ("h100", "b200", "new")]
    answers = validated(tmp_path, listed, system="h200-sxm")
    assert [row.system for row in answers] == ["h100-sxm", "b200-sxm", "h200-sxm"]
    assert {row.forecasts[-1].measured for row in answers} == {900}


def test_a_flag_that_overrides_the_file_is_said(tmp_path):
    with pytest.warns(UserWarning) as said:
        validated(tmp_path, INFERENCEX, system="h100-sxm", tp=4)
    (note,) = (str(each.message) for each in said if "the flag's" in str(each.message))
    assert note.endswith("says system h200-sxm, but the flag's h100-sxm is used")
