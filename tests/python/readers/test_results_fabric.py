"""The readers of nccl-tests and nvbandwidth logs. Every expected value is worked by hand."""

import random

import pytest
from result_samples import (
    ALL_GATHER,
    ALL_REDUCE,
    HEADER,
    MATRIX,
    SUMS,
    UNCHECKED,
    cells,
    devices,
    noted,
    read,
    rows,
)

from llmsim import InputError, cluster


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


def test_bandwidths_with_one_decimal():
    # 8 GB in 7,692.6 us is 1,039.96 GB/s; on 8 GPUs busbw is 1.75 times that, 1,819.93.
    half = "7692.6 1040.0 1819.9 0"
    (table,) = read(f"8000000000 2000000000 float sum -1 {half} {half}")
    assert cells(table, "op gpus measured_us") == "all_reduce 8 7692.6"


@pytest.mark.parametrize("header", ["", HEADER.replace("#wrong", "#wrong i_min i_max i_p99 i_cv%")])
def test_rows_with_statistics_of_each_iteration(header):
    row = ALL_GATHER.replace(" 0 ", " 0 97.00 104.00 104.00 2.10 ").strip()
    (table,) = read(f"{header}{row} 78.00 83.00 83.00 1.90\n")
    assert cells(table, "op gpus measured_us") == "all_gather 4 100"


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


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_total_row_does_not_size_the_cluster(tmp_path):
    runs = 2 * "a,all_reduce,8,536870912,2100\n" + "Total,,16,1073741824,4200\n"
    (tmp_path / "runs.csv").write_text("case_id,op,gpus,bytes,measured_us\n" + runs)
    assert cluster.score(tmp_path / "runs.csv", system="h100-sxm").gpus == 8
