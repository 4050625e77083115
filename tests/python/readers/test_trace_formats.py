"""A trace's units, blocks and packing are settled from the file, or a flag is named."""

import bz2
import gzip
import json
import lzma

import pytest

import llmsim
from llmsim import InputError
from llmsim._readers.trace import read_trace

SERVED = ("llama-3.1-8b", "h100-sxm")


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "trace").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return save


def table(time, *times, lengths="input_tokens,output_tokens"):
    return f"{time},{lengths}\n" + "".join(f"{each},300,20\n" for each in times)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def hashed(time, given, ids, **more):
    return {"timestamp": time, "input_length": given, "output_length": 9, "hash_ids": ids} | more


def offsets(trace):
    return [round(time - min(trace.arrival_s), 4) for time in trace.arrival_s]


@pytest.mark.parametrize(
    "content",
    [
        table("timestamp", 0, 3, 9, lengths="input_length,output_length"),
        table("timestamp", 0, 3000, 9000, lengths="input_length,output_length"),
        table("Arrival Time (ms)", 0, 3000, 9000),
        table("ts_us", 5, 3_000_005, 9_000_005),
        *(table("ts", *(10**n * (1_750_000_000 + s) for s in (0, 3, 9))) for n in (0, 3, 6, 9)),
        table("time", 0, "3000ms", "0.15 min"),
        table("time", "23:59:58", "00:00:01", "00:00:07"),
        table("time", "11:59:58 AM", "12:00:01 PM", "12:00:07 PM"),
        table("date,time", "2025-01-31,23:59:58", "2025-02-01,0:00:01", "2025-02-01,0:00:07"),
        table("inter_arrival_ms", "", 3000, 6000),
        table("arrived_at", 40.0, 43.0, 49.0, lengths="num_prefill_tokens,num_decode_tokens"),
        table("arrival_s", 0, 3) + table("arrival_s", 9),
        lines(*(hashed(time, 10, [1], chat_id=time) for time in (0, 3, 9))),
        json.dumps([{"timestampMs": t, "isl": 5, "osl": 5} for t in (0, 3000, 9000)], indent=1),
        *(way.compress(table("arrival_s", 0, 3, 9).encode()) for way in (gzip, bz2, lzma)),
    ],
    ids=lambda content: ascii(content[:24]) if isinstance(content, str) else "packed",
)
def test_every_kind_of_time_gives_the_same_arrivals(saved, content):
    assert offsets(read_trace(saved(content))) == [0, 3, 9]


def test_times_of_day_may_be_in_any_order_or_run_for_days(saved):
    assert offsets(read_trace(saved(table("time", "0:00:05", "23:59:55", "0:00")))) == [10, 0, 5]
    hours = range(0, 60, 5)
    days = table("time", *(f"{hour % 24}:00" for hour in hours))
    assert offsets(read_trace(saved(days))) == [3600 * hour for hour in hours]


def test_a_doubtful_unit_is_refused_until_a_flag_settles_it(saved):
    path = saved(table("timestamp", 0, 250, 500))
    for command in (llmsim.replay, llmsim.plan):
        with pytest.raises(InputError, match="do not show their unit; give --time-unit"):
            command(*SERVED, trace=path)
    run = llmsim.replay(*SERVED, path, time_unit="ms")
    assert run.offered_requests_per_s == 4
    assert "timestamp, read as milliseconds" in run.assumptions[0]
    plan = llmsim.plan(*SERVED, trace=path, time_unit="ms", gpus=1)
    assert "--requests-per-s 4." in plan.assumptions[0]
    assert llmsim.replay(*SERVED, path, requests_per_s=2).offered_requests_per_s == 2


@pytest.mark.parametrize("size", [16, 48, 64, 512])
def test_the_size_of_a_block_is_inferred(saved, size):
    path = saved(lines(hashed(0, 3 * size, [1, 2, 3]), hashed(900, 3 * size + 1, [1, 2, 7, 8])))
    assert llmsim.replay(*SERVED, path).cached_tokens == 2 * size


def test_ids_that_cover_part_of_a_prompt_need_the_flag(saved):
    path = saved(lines(hashed(0, 4000, [1, 2]), hashed(900, 300, [1, 2, 3])))
    with pytest.raises(InputError, match="--hash-block-size"):
        llmsim.replay(*SERVED, path)
    assert llmsim.replay(*SERVED, path, hash_block_size=32).cached_tokens == 64
    with pytest.raises(InputError, match="300 tokens has 3 ids"):
        llmsim.replay(*SERVED, path, hash_block_size=512)


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": "1k", "prompt_tokens_details": {"cached_tokens": 768}},
        {"input_tokens": 56, "cache_read_input_tokens": 768, "cache_creation_input_tokens": 200},
    ],
)
def test_an_api_log_gives_its_cached_tokens(saved, usage):
    records = (
        {"created": 1_750_000_000 + n, "usage": usage | {"output_tokens": 8}} for n in (0, 1)
    )
    path = saved(lines(*records))
    run = llmsim.replay(*SERVED, path)
    assert (run.input_tokens, run.cached_tokens) == (2048, 1536)
    assert "hit-rate 0.75" in llmsim.plan(*SERVED, trace=path, gpus=1).assumptions[0]


def test_skipped_rows_and_unused_columns_are_named(saved):
    text = "gap_s,isl,osl,image_tokens,user\n1,5,5,9,a\n2,5,0,9,b\n4,5,5,9,c\nTotal,15,10,27,\n"
    with pytest.warns(UserWarning, match="skipped 1|may matter: image_tokens$") as caught:
        trace = read_trace(saved(text))
    assert (len(caught), offsets(trace)) == (3, [0, 6])
    assert trace.assumptions[-1].endswith("not used: image_tokens, user.")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("arrival_s,isl,osl,count\n0,5,5,40\n", ":2: count: '40' must be 1"),
        ("arrival_s,isl,osl,cached_tokens\n0,5,5,6\n", ":2: cached_tokens: '6' must be at most"),
        (table("time", "1s", 2), ":3: time: '2' mixes times"),
        (lines(hashed(0.5, 9, [1]), hashed(1.25, 9, [1])), "--time-unit"),
        (table("time", *[f"{h}:{m}0" for h in range(9, 17) for m in range(6)] * 2), "one day ends"),
        (gzip.compress(table("arrival_s", *range(99)).encode(), mtime=0)[:-20], "be unpacked"),
        (b"\x28\xb5\x2f\xfd\0", "zstd -d"),
    ],
    ids=range(7),
)
def test_what_would_be_misread_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_trace(saved(content))
