"""What holds for every reader of results: damaged files are refused, and published ones read."""

import json
import random
from pathlib import Path

import pytest
from result_samples import (
    ALL_GATHER,
    ALL_REDUCE,
    EXPORT,
    HEADER,
    INFERENCE_PERF,
    INFERENCEX,
    MATRIX,
    PRINTED,
    TOP,
    TRTLLM,
    UNCHECKED,
    VLLM,
    cells,
    devices,
    guidellm,
    read,
)

from llmsim import InputError
from llmsim._readers.results import read_results
from llmsim._readers.text import read_text

USER_FILES = Path(__file__).parents[4] / "shared" / "user-files"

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
    ["", "m\tn\tk\tdtype\n8\t64\t64\tint8\n", "Metric,Value\nloss,2\n"],
)
def test_other_files_are_left_alone(text):
    assert read(text) is None


@pytest.mark.parametrize(
    "text",
    [
        '{"hidden_size": 8}',
        "[]",
        '[\n"a",\n"b"\n]',
        'Saved:\n{\n "a": 1\n}',
        '{"benchmarks": [{}]}',
    ],
)
def test_json_of_no_known_tool_gets_the_list_of_tools(text):
    with pytest.raises(InputError, match=r"^run: is JSON, but no result .*guidellm.*InferenceX"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        *map(json.dumps, [VLLM, TOP, guidellm(), INFERENCE_PERF, TRTLLM, INFERENCEX]),
        *(EXPORT, devices("aabb") + HEADER + ALL_GATHER, MATRIX, PRINTED),
    ],
    ids=lambda text: text[:12],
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
