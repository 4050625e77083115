"""Small result files of each benchmark tool, and ways to look at the tables read from them."""

import json
from pathlib import Path

from llmsim._readers.results import read_results


def read(content):
    return read_results(Path("run"), content if isinstance(content, str) else json.dumps(content))


def rows(table):
    return [dict(zip(table.columns, cells, strict=True)) for _, cells in table.rows]


def cells(table, columns, row=0):
    return " ".join(rows(table)[row].get(column) or "-" for column in columns.split())


def without(values, keys):
    return {key: value for key, value in values.items() if key not in keys.split()}


def hinted(table, keys):
    return " ".join(table.hints.get(key, "-") for key in keys.split())


def noted(table, text):
    return any(text in note for note in table.notes)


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

# The same run, as other tools report it.

PRINTED = """\
============ Serving Benchmark Result ============
Successful requests:                     10
Failed requests:                         0
Maximum request concurrency:             4
Total input tokens:                      10000
Total generated tokens:                  1010
Output token throughput (tok/s):         202.00
Peak output token throughput (tok/s):    260.00
Peak concurrent requests:                8.00
Mean TTFT (ms):                          100.00
Median TTFT (ms):                        70.00
Mean TPOT (ms):                          19.00
Mean ITL (ms):                           18.00
==================================================
"""


def guidellm(*strategies, failed=0, **changes):
    means = {"prompt_token_count": 1000, "output_token_count": 101, "request_concurrency": 4}
    means |= {"time_to_first_token_ms": 100, "output_tokens_per_second": 202}
    means |= {"inter_token_latency_ms": 19, "time_per_output_token_ms": 19.8} | changes
    metrics = {name: {"successful": {"mean": mean}} for name, mean in means.items()}
    metrics["request_totals"] = {"successful": 10, "errored": failed, "incomplete": failed}
    configs = [
        {"strategy": strategy, "backend": {"model": "Qwen/Qwen3-8B"}}
        for strategy in strategies or [{"type_": "concurrent", "streams": 4}]
    ]
    return {"benchmarks": [{"config": config, "metrics": metrics} for config in configs]}


INFERENCE_PERF = {
    "load_summary": {"requested_rate": 10, "achieved_rate": 2.4, "concurrency": 4},
    "successes": {
        "count": 10,
        "latency": {
            "request_latency": {"mean": 2.0},
            "time_to_first_token": {"mean": 0.1},
            "time_per_output_token": {"mean": 0.019},
        },
        "throughput": {"output_tokens_per_sec": 202},
        "prompt_tokens": {"mean": 1000},
        "output_len": {"mean": 101},
    },
}
TRTLLM = {
    "engine": {"model": "Qwen/Qwen3-8B", "version": "1.0.0", "quantization": None},
    "world_info": {"tp_size": 1, "pp_size": 1, "ep_size": None, "world_size": 1},
    "request_info": {
        "num_requests": 10,
        "avg_num_concurrent_requests": 3.9,
        "avg_input_length": 1000,
        "avg_output_length": 101,
    },
    "performance": {"system_output_throughput_tok_s": 202},
    "streaming_metrics": {"avg_ttft_ms": 100, "avg_tpot_ms": 19},
}

# Means of 1,800 tokens in and 180 out: 0.21 + 179 x 0.01 = 2 s, so 40 users get 3,600 tokens/s.
INFERENCEX = {
    "hw": "h200-nv",
    "model": "Qwen/Qwen3-32B",
    "framework": "sglang",
    "precision": "fp8",
    "conc": 40,
    "isl": 2000,
    "osl": 200,
    "tp": 4,
    "dp_attention": "false",
    "tput_per_gpu": 9900,
    "output_tput_per_gpu": 900,
    "mean_ttft": 0.21,
    "mean_tpot": 0.01,
    "mean_e2el": 2.0,
}

METRICS = {
    "input_sequence_length": {"unit": "tokens", "avg": 499.6},
    "output_sequence_length": {"unit": "tokens", "avg": 101},
    "output_token_throughput": {"unit": "tokens/sec", "avg": 808},
    "inter_token_latency": {"unit": "ms", "avg": 9},
    "request_count": {"unit": "requests", "avg": 40},
}
TTFT = {"unit": "ms", "avg": 100}
TOP = METRICS | {"time_to_first_token": TTFT}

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
