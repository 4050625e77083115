"""The readers of benchmark results and cluster logs. Every expected value is worked by hand."""

import json
import random
from pathlib import Path

import pytest

from llmsim import InputError
from llmsim._results import read_results
from llmsim._results.names import model_keywords, system_of
from llmsim._tables import read_text

USER_FILES = Path(__file__).parents[3] / "shared" / "user-files"


def read(content):
    return read_results(Path("run"), content if isinstance(content, str) else json.dumps(content))


def rows(table):
    return [dict(zip(table.columns, cells, strict=True)) for _, cells in table.rows]


def cells(table, columns, row=0):
    return " ".join(rows(table)[row].get(column) or "-" for column in columns.split())


def noted(table, text):
    return any(text in note for note in table.notes)


# Serving benchmarks.

# 2 requests a second, each open for 0.1 + 100 x 0.019 = 2 s: 4 in flight.
VLLM = {
    "backend": "vllm",
    "model_id": "meta-llama/Llama-3.1-8B-Instruct",
    "num_prompts": 10,
    "request_rate": "inf",
    "max_concurrency": 4,
    "duration": 5.0,
    "completed": 10,
    "total_input_tokens": 9996,
    "total_output_tokens": 1010,
    "output_throughput": 202.0,
    "mean_ttft_ms": 100.0,
    "mean_tpot_ms": 19.0,
}
MEASURED = "measured_ttft_ms measured_tpot_ms measured_output_tok_s"


def test_vllm_gives_mean_lengths_and_the_whole_throughput():
    (table,) = read(VLLM | {"tp": "2", "gpu": "2xH100"})
    assert cells(table, "case_id engine isl osl requests") == "run:1 vllm 1000 101 10"
    assert cells(table, f"latency_stat {MEASURED}") == "mean 100 19 202"
    assert table.hints == {"model": "llama-3.1-8b", "tp": "2"}
    assert noted(table, "gpu=2xH100")


@pytest.mark.parametrize(
    ("rate", "limit", "load"),
    [
        ("inf", 4, "closed 4 -"),
        ("inf", None, "offline - -"),
        (float("inf"), 16, "offline - -"),
        (2.0, None, "open - 2"),
        (2.0, 64, "open - 2"),
        (50.0, 4, "closed 4 -"),
    ],
)
def test_the_load_is_whatever_held_the_client_back(rate, limit, load):
    (table,) = read(VLLM | {"request_rate": rate, "max_concurrency": limit})
    assert cells(table, "load concurrency requests_per_s") == load


def test_appended_runs_keep_their_lines_and_part_by_deployment():
    dead = VLLM | {"completed": 0, "total_output_tokens": 0, "mean_ttft_ms": float("nan")}
    runs = [VLLM, VLLM | {"model_id": "Qwen/Qwen3-8B"}, dead, VLLM | {"num_prompts": 13}]
    llama, qwen = read("\n".join(map(json.dumps, runs)))
    assert [line for line, _ in llama.rows] == [1, 4]
    assert qwen.hints == {"model": "qwen3-8b"}
    assert noted(llama, "run:3: the run cannot be used")
    assert noted(llama, "run:4: 3 requests failed")


def test_an_assumed_engine_is_a_hint_and_is_said():
    (table,) = read(VLLM | {"backend": "openai"})
    assert "engine" not in table.columns
    assert table.hints["engine"] == "vllm"
    assert noted(table, "vllm is assumed")


def sglang(server_info, **more):
    (table,) = read(VLLM | {"backend": "sglang-oai", "server_info": server_info} | more)
    return table


@pytest.mark.parametrize(
    ("server", "layout"),
    [
        ({"tp_size": 4, "dp_size": 2}, "4 1 1 2"),
        ({"tp_size": 8, "dp_size": 4, "enable_dp_attention": True, "ep_size": 8}, "2 4 8 1"),
        ({"tp_size": 8, "ep_size": 1, "moe_a2a_backend": "deepep"}, "8 1 8 1"),
    ],
)
def test_sglang_layouts_are_put_in_our_terms(server, layout):
    hints = sglang(server).hints
    assert [hints[key] for key in ("tp", "attention_dp", "ep", "dp")] == layout.split()


def test_sglang_with_separate_pools():
    decode = {"model_path": "deepseek-ai/DeepSeek-R1", "tp_size": 8, "kv_cache_dtype": "fp8_e4m3"}
    decode |= {"speculative_algorithm": "EAGLE", "speculative_num_steps": 2}
    prefill = {"tp_size": 4, "chunked_prefill_size": 4096}
    table = sglang({"prefill": [prefill] * 3, "decode": [decode]}, accept_length=2.25)
    assert cells(table, "engine") == "sglang"
    expected = {"model": "deepseek-r1", "tp": "8", "dp": "1", "prefill_tp": "4", "prefill_dp": "3"}
    expected |= {"kv_cache": "fp8", "prefill_chunk": "4096"}
    expected |= {"draft_tokens": "2", "accepted_tokens": "2.25"}
    assert table.hints.items() >= expected.items()


METRICS = {
    "input_sequence_length": {"unit": "tokens", "avg": 499.6},
    "output_sequence_length": {"unit": "tokens", "avg": 101},
    "output_token_throughput": {"unit": "tokens/sec", "avg": 808},
    "inter_token_latency": {"unit": "ms", "avg": 9},
    "request_count": {"unit": "requests", "avg": 40},
}
TTFT = {"unit": "ms", "avg": 100}
TOP = METRICS | {"time_to_first_token": TTFT}
AIPERF = {"endpoint": {"model_names": ["Qwen/Qwen3-32B"]}, "loadgen": {"concurrency": 8}}
GENAI = {"model_names": ["Qwen/Qwen3-32B"], "perf_analyzer": {"stimulus": {"concurrency": 8}}}


@pytest.mark.parametrize(
    "export",
    [
        {"records": METRICS | {"ttft": TTFT}, "input_config": AIPERF},
        TOP | {"input_config": AIPERF, "error_summary": []},
        TOP | {"input_config": GENAI},
        TOP
        | {"time_to_first_token": {"unit": "ns", "avg": 1e8}}
        | {"input_config": {"model": ["Qwen/Qwen3-32B"], "concurrency": 8, "backend": "vllm"}},
    ],
)
def test_every_shape_of_aiperf_and_genai_perf_json(export):
    (table,) = read(json.dumps(export, indent=2))
    assert cells(table, "engine isl osl load concurrency requests") == "- 500 101 closed 8 40"
    assert cells(table, MEASURED) == "100 9 808"
    assert table.hints == {"model": "qwen3-32b"}


EXPORT = """\
Metric,min,avg
Time to First Token (ms),1,"1,100.00"
Inter Token Latency (ms),1,9.00
Input Sequence Length (tokens),1,500.00
Output Sequence Length (tokens),1,101.00
Output Token Count (tokens),1,21.00

Metric,Value
Error Request Count,2.00
Output Token Throughput (tokens/sec),808.00
Request Count,40.00
Total Reasoning Tokens (tokens),3200.00

Endpoint,GPU_Name,Metric,avg
a,NVIDIA H200,GPU Power Usage (W),500
"""


def test_a_csv_export_gets_its_concurrency_from_littles_law():
    (table,) = read("\ufeff" + EXPORT.replace("\n", "\r\n"))
    assert cells(table, f"osl load requests {MEASURED}") == "101 closed 40 1100 9 808"
    # 8 requests a second, each open for 1.1 + 100 x 0.009 = 2 s.
    assert table.hints == {"concurrency": "16", "system": "h200-sxm"}
    assert noted(table, "2 requests failed") and noted(table, "3,200 reasoning tokens")


def test_an_export_that_a_spreadsheet_saved_again_reads_the_same():
    plain = EXPORT.replace('"1,100.00"', "1100.00")
    saved = plain.replace(",", ";").replace(".", ",").replace("Input", ";;\nInput")
    assert rows(*read(saved)) == rows(*read(plain))


def test_a_sweep_gives_throughput_but_never_a_p99_as_a_mean():
    (table,) = read(
        "Config Name,Concurrency,ISL,Num Prompts,p99 Time To First Token (ms),"
        "Avg. Output Token Throughput (tokens/sec),Request Throughput (requests/sec)\n"
        "qwen3-8b_run_config_1,4,200,100,55.0,600.0,5.0\n\n"
        "Config Name,GPU\nqwen3-8b_run_config_1,gpu0\n"
    )
    assert len(table.rows) == 1
    assert cells(table, f"isl osl concurrency requests {MEASURED}") == "200 120 4 - - - 600"
    assert table.hints == {"model": "qwen3-8b"}


@pytest.mark.parametrize(
    ("checkpoint", "expected"),
    [
        ("/models/Meta-Llama-3.1-70B-Instruct/", ["llama-3.1-70b"]),
        ("nvidia/DeepSeek-R1-0528-FP4", ["deepseek-r1", "nvfp4"]),
        ("meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8", ["llama-4-maverick", "fp8"]),
        ("deepseek-ai/DeepSeek-R1-Distill-Llama-8B", []),
        ("deepseek-ai/DeepSeek-R1-0528-Qwen3-8B", []),
        ("", []),
    ],
)
def test_a_model_matches_only_when_sure(checkpoint, expected):
    assert list(model_keywords(checkpoint).values()) == expected


def test_a_gpu_matches_only_when_sure():
    assert system_of("NVIDIA A100-SXM4-40GB") == "a100-sxm-40gb"
    assert system_of("NVIDIA GB200") == "gb200-nvl72"
    assert not any(map(system_of, ["NVIDIA H100 PCIe", "NVIDIA H200 NVL", "NVIDIA GH200 480GB"]))


# nccl-tests. 4 MB in 100 us is 40 GB/s; on 4 GPUs busbw is 1.5 or 0.75 times that.

HEADER = "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
ALL_REDUCE = "4000000 1000000 float sum -1 100.0 40.00 60.00 0 80.00 50.00 75.00 0\n"
ALL_GATHER = "4000000 250000 float none -1 100.0 40.00 30.00 0 80.00 50.00 37.50 0\n"
UNCHECKED = ALL_GATHER.replace(" 0 ", " N/A ").replace(" 0\n", " N/A\n")


def devices(hosts, gpu="NVIDIA H100 80GB HBM3"):
    return "".join(
        f"#  Rank {rank} Group  0 Pid 7 on {host} device  0 [0x1b] {gpu}\n"
        for rank, host in enumerate(hosts)
    )


@pytest.mark.parametrize(
    ("log", "op"),
    [
        (ALL_REDUCE, "all_reduce"),
        (f"[1,0]<stdout>:{HEADER}[1,0]<stdout>:{ALL_REDUCE}", "all_reduce"),
        (f" 3: {ALL_REDUCE.strip()} 2025-01-31 12:00:00\n", "all_reduce"),
        (ALL_GATHER, "all_gather"),
        (ALL_GATHER.replace("none", "sum"), "reduce_scatter"),
        (ALL_GATHER.replace(" 0\n", " N/A\n"), "all_to_all"),
        (f"# Collective test starting: alltoall_perf\n{UNCHECKED}", "all_to_all"),
        ("4000000 1000000 float sum 100.0 40.00 60.00 2e-07 80.00 50.00 75.00 2e-07", "all_reduce"),
        ("4000000 250000 float 100.0 40.00 30.00 0e+00 80.00 50.00 37.50 0e+00", "all_gather"),
    ],
)
def test_the_operation_and_gpu_count_follow_from_the_figures(log, op):
    (table,) = read(log)
    assert cells(table, "op library gpus bytes measured_us") == f"{op} nccl 4 4000000 100"
    assert not {"network", "nvlink_domains"} & set(table.columns)
    assert noted(table, f"read as {op} on 4 GPUs")


def test_an_inferred_gpu_count_is_right_or_refused():
    generator, answered = random.Random(1), 0
    for _ in range(300):
        gpus, time_us = round(2 ** generator.uniform(1, 10)), generator.uniform(3e3, 1e5)
        algbw = 2**30 / time_us / 1000
        half = f"{time_us:.1f} {algbw:.2f} {algbw * 2 * (gpus - 1) / gpus:.2f} 0"
        try:
            (table,) = read(f"{2**30} {2**28} float sum -1 {half} {half}")
        except InputError as error:
            assert gpus > 16 and "do not fix the GPU count" in str(error)
        else:
            assert cells(table, "gpus") == str(gpus)
            answered += 1
    assert answered > 100


@pytest.mark.parametrize(
    ("listed", "domains"),
    [
        (devices("aaaa"), "1"),
        (devices("aabb"), "2"),
        (devices("aabb", "NVIDIA GB200"), "-"),
        (devices("aa"), "-"),
    ],
)
def test_domains_are_given_only_where_the_ranks_prove_them(listed, domains):
    (table,) = read(listed + HEADER + ALL_REDUCE)
    assert cells(table, "gpus nvlink_domains") == f"4 {domains}"


def test_several_runs_in_one_log_and_a_failed_one_among_them():
    failed = f"{HEADER}{ALL_REDUCE}# Out of bounds values : 2 FAILED\n"
    (table,) = read(ALL_REDUCE + ALL_GATHER + failed)
    assert [row["op"] for row in rows(table)] == ["all_reduce", "all_gather"]
    assert noted(table, "run:4: the run cannot be used: it reports wrong values")


# nvbandwidth. With -b 1000 a copy is 1,048,576,000 bytes, which takes 4,096 us at 256 GB/s.

MATRIX = """\
$ ./nvbandwidth -b 1000
Device 0: NVIDIA H200 (00000000:19:00)
Running device_to_device_memcpy_read_ce.
memcpy CE GPU(row) -> GPU(column) bandwidth (GB/s)
        0       1       2
0     N/A  256.00  256.00
1  256.00     N/A  100.00
2  256.00  256.00     N/A

SUM device_to_device_memcpy_read_ce 1380.00
"""
SUMS = """\
SUM host_to_device_memcpy_ce 200.00
SUM device_to_device_memcpy_write_ce 3072.00
SUM all_to_one_write_ce 1050.00
SUM device_local_copy 4096.00
SUM device_local_read_sm 8192.00
"""


def test_a_matrix_gives_its_median_and_names_a_slow_link():
    (table,) = read(MATRIX)
    assert len(table.rows) == 1
    assert cells(table, "op bytes measured_us") == "peer_copy 1048576000 4096"
    assert table.hints == {"system": "h200-sxm"}
    assert noted(table, "the slowest is 100")


def test_sums_are_shared_among_pairs_or_gpus():
    (table,) = read(SUMS)
    # 3072 / 1050 is near 3 peers, so 4 GPUs and 12 pairs: 512 MiB at 256, 1024 and 2048 GB/s.
    times = {row["op"]: row["measured_us"] for row in rows(table)}
    assert times == {"peer_copy": "2097.152", "hbm_copy": "524.288", "hbm_read": "262.144"}
    assert noted(table, "imply 4") and noted(table, "host transfers (1)")


# Files that are broken, or no tool's.

REFUSED = {
    "2: the JSON is broken or cut short": json.dumps(VLLM) + "\n" + json.dumps(VLLM)[:90],
    "2: this object is no benchmark result": json.dumps(VLLM) + "\n{}",
    "1: completed is missing": VLLM | {"completed": None},
    "1: mean_tpot_ms: 'nan' must be a number": VLLM | {"mean_tpot_ms": float("nan")},
    "1: time_to_first_token.unit 'h'": TOP | {"time_to_first_token": {"unit": "h", "avg": 1}},
    "3: the row is broken or cut short": EXPORT[: EXPORT.index(",9.00")],
    "6: output_token_throughput is missing": EXPORT.partition("\n\n")[0],
    "2: this row of nccl-tests is broken": HEADER + ALL_REDUCE[:45],
    "2: this row of nccl-tests is cut short": ALL_REDUCE + "8000000 20",
    "1: the nccl-tests log ends before": HEADER,
    "1: size over time is 4.00 GB/s": ALL_REDUCE.replace("100.0", "1000"),
    "1: .*wrong values": ALL_REDUCE.replace("60.00 0", "60.00 12"),
    "1: .*could be all_gather or alltoall": UNCHECKED,
    "2: .*do not fit all_gather": "./all_gather_perf\n" + ALL_REDUCE,
    "1: .*with a root": ALL_REDUCE.replace("-1", "0"),
    "1: .*sendrecv is not": "4000 1000 float sum -1 10.0 0.40 0.40 0 10.0 0.40 0.40 N/A",
    "7: this row of device_to_device": MATRIX[: MATRIX.index("100.00")],
    "7: the matrix of device_to_device": MATRIX[: MATRIX.index("2  256")],
    "1: .*needs the GPU count": "SUM device_local_copy 4096.00",
    "1: this SUM line is broken": "SUM device_local_copy 40",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_file_gets_one_line_with_its_place(message):
    with pytest.raises(InputError, match=f"^run:{message}[^\n]*$"):
        read(REFUSED[message])


@pytest.mark.parametrize(
    "text",
    ["", "m\tn\tk\tdtype\n8\t64\t64\tint8\n", '{"hidden_size": 8}', "Metric,Value\nloss,2\n"],
)
def test_other_files_are_left_alone(text):
    assert read(text) is None


@pytest.mark.parametrize(
    "text",
    [json.dumps(VLLM), json.dumps(TOP), EXPORT, devices("aabb") + HEADER + ALL_GATHER, MATRIX],
    ids=["vllm", "genai-perf", "aiperf", "nccl", "nvbandwidth"],
)
def test_damage_anywhere_is_read_or_refused_in_one_line(text):
    generator, refused = random.Random(2), 0
    for at in range(len(text)):
        for damaged in (text[:at], text[:at] + generator.choice('0-" ,\nx') + text[at + 1 :]):
            try:
                read(damaged)
            except InputError as error:
                assert str(error).startswith("run:") and "\n" not in str(error)
                refused += 1
    assert refused > len(text) / 4


# Published files: the rows of each, and some cells of its last one.

SERVING = "isl osl load concurrency requests"
COLLECTIVE = "op gpus nvlink_domains measured_us"
PUBLISHED = {
    "aiperf_2025-10.csv": (1, SERVING, "550 243 closed - 89"),
    "aiperf_2025-10.json": (1, SERVING, "550 243 offline - 89"),
    "aiperf_2025-11.json": (1, SERVING, "100 200 closed 2 64"),
    "genai_perf_analyze.csv": (5, SERVING, "200 112 closed 32 -"),
    "sglang_bench_serving.jsonl": (1, SERVING, "265 62 closed 32 100"),
    "sglang_bench_serving_disagg.jsonl": (1, SERVING, "1089 259 offline - 100"),
    "vllm_bench_serve.json": (1, SERVING, "4096 512 offline - 1000"),
    "vllm_bench_serve_appended.json": (9, SERVING, "999 267 offline - 900"),
    "nccl_all_gather_h200_2nodes_roce.txt": (24, COLLECTIVE, "all_gather 16 - 24489"),
    "nccl_all_reduce_gb200_72gpus.txt": (5, COLLECTIVE, "all_reduce 72 - 20299"),
    "nccl_all_reduce_h100_1node.txt": (32, COLLECTIVE, "all_reduce 8 1 62648"),
    "nccl_all_reduce_h100_2nodes_efa.txt": (32, COLLECTIVE, "all_reduce 16 - 66132"),
    "nvbandwidth_8gpus_matrix.txt": (1, "op", "peer_copy"),
    "nvbandwidth_gb300_4gpus_sums.txt": (5, "op measured_us", "hbm_copy 162.07815"),
}


@pytest.mark.skipif(not USER_FILES.is_dir(), reason="needs ../shared/user-files")
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_files(name):
    (path,) = USER_FILES.glob(f"*/{name}")
    (table,) = read_results(path, read_text(path))
    count, columns, expected = PUBLISHED[name]
    assert (len(table.rows), cells(table, columns, row=-1)) == (count, expected)
