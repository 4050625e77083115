"""A table gives the same cases, notes and errors in parts as it does whole."""

import gzip
import json
import os
import tracemalloc

import pandas
import pytest
from result_samples import MATRIX, VLLM

from llmsim import InputError
from llmsim._readers.cases import case_batches, read_cases

FLAGS = {"model": "qwen3-4b", "system": "h100-sxm"}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "t.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return save


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_last_row_settles_the_first(saved, pack):
    text = "Runs\n\ninput_len;osl;rps;colour\n1.024;8;1;\n\n64;8\n32;8;0,5;grün\n"
    path = saved(pack(text.encode("cp1252")))
    with pytest.warns(UserWarning, match="t.csv:6: the row has fewer|used: 'colour'") as caught:
        parts = list(case_batches(path, FLAGS, rows=2))
    assert [part.rows for part in parts] == [
        ((4, ("1024", "8", "1", "")), (6, ("64", "8", ""))),
        ((7, ("32", "8", "0.5", "grün")),),
    ]
    assert {part.columns for part in parts} == {("isl", "osl", "requests_per_s", "colour")}
    assert (len(caught), [len(part.notes) for part in parts]) == (2, [2, 0])


def test_a_system_may_be_named_late(saved):
    path = saved("m,n,k,system\n" + "1,1,1,\n" * 1500 + "1,1,1,h100\n")
    assert [len(part.rows) for part in case_batches(path, {}, rows=1000)] == [1000, 501]


def test_a_header_alone_is_one_empty_part(saved):
    (part,) = case_batches(saved("m,n,k,system\n"), {})
    assert (part.columns, part.rows) == (("m", "n", "k", "system"), ())


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("8,8,2,4,", "t.csv:1502: tp_size gives '4', but tp is '2'"),
        ("8,8,2,2,2", "cannot use 'cp'"),
        ('"8,8', "t.csv:1502: is not valid CSV"),
    ],
)
def test_a_late_error_is_the_same(saved, last, message):
    path = saved("isl,osl,tp,tp_size,cp\n" + "8,8,2,2,0\n" * 1500 + last)
    with pytest.raises(InputError, match=message):
        list(case_batches(path, FLAGS, rows=100))
    with pytest.raises(InputError, match=message):
        read_cases([path], FLAGS)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_results_and_frames_come_in_parts_too(saved):
    frame = pandas.DataFrame({"isl": [1, 2, 3], "osl": 8})
    for source in (saved(f"{json.dumps(VLLM)}\n" * 3), frame):
        (whole,), (first, second) = read_cases([source], FLAGS), case_batches(source, FLAGS, rows=2)
        assert (first.rows + second.rows, second.hints) == (whole.rows, whole.hints)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_results_may_stand_at_the_end_of_a_long_log(saved):
    (table,) = case_batches(saved("isl,osl\n" + "still starting\n" * 9000 + MATRIX), FLAGS)
    assert "measured_us" in table.columns


def test_a_pipe_is_read():
    out, into = os.pipe()
    os.write(into, gzip.compress(b"m;n;k\n1.024;0,5;1\n"))
    os.close(into)
    (part,) = case_batches(f"/dev/fd/{out}", FLAGS)
    os.close(out)
    assert part.rows == ((2, ("1024", "0.5", "1")),)


def test_a_table_is_not_held(saved):
    path = saved("case_id,isl,osl\n" + "".join(f"{n:0>300},8,8\n" for n in range(20_000)))
    next(case_batches(path, FLAGS))  # Modules load.
    tracemalloc.start()
    count = sum(len(part.rows) for part in case_batches(path, FLAGS, rows=200))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 20_000
    assert peak < path.stat().st_size * 0.75
