"""Traces are read alike however they were saved, and a bad one is refused with its line."""

import json
from pathlib import Path

import pandas
import pytest

from llmsim import InputError
from llmsim._readers import trace as _trace
from llmsim._readers.trace import read_trace

TRACES = Path(__file__).resolve().parents[4] / "shared" / "user-files" / "traces"
HEADER = "arrival_s,input_tokens,output_tokens\n"
AZURE = "TIMESTAMP,ContextTokens,GeneratedTokens\n"
PLAIN = HEADER + "0,1200,30\n1.5,80,1000\n1201.25,7,2\n"
REQUESTS = [(0, 1200, 30), (1.5, 80, 1000), (1201.25, 7, 2)]


@pytest.fixture
def read(tmp_path):
    def run(content):
        path = tmp_path / "trace"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_trace(path)

    return run


def requests(trace):
    times = [round(time - trace.arrival_s[0], 5) for time in trace.arrival_s]
    return list(zip(times, trace.input_tokens, trace.output_tokens, strict=True))


def timed(*times, header=AZURE):
    return header + "".join(
        f'"{time}",{given},{made}\n' for time, (_, given, made) in zip(times, REQUESTS, strict=True)
    )


def mooncake(time, given, made, ids):
    record = {"timestamp": time, "input_length": given, "output_length": made, "hash_ids": ids}
    return json.dumps(record) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        ("Café, in May\n\n" + PLAIN.replace("\n", "\n,,\n")).encode("cp1252"),
        PLAIN.upper().replace(",", " , ").replace("_", " "),
        PLAIN.replace(",", "\t"),
        "time;isl;osl\n0;1.200;30\n1,5;80;1.000\n1.201,25;7;2\n",
        HEADER + '0,"1,200",30\n1.5,80,"1,000"\n"1,201.25",7.0,2.000\n',
        timed(0, 1500, 1201250, header="arrival_ms,prompt_tokens,completion_tokens\n"),
        timed(1717000000000, 1717000001500, 1717001201250),
        timed("2024-05-31 23:59:59.0000000", "2024-06-01 00:00:00.5", "2024-06-01 00:20:00.25"),
        timed("2024-05-31T23:59:59Z", "2024-06-01T02:00:00.5+02:00", "2024-06-01T00:20:00.25Z"),
        timed("5/31/2024 11:59:59 PM", "6/1/2024 12:00:00.5 AM", "6/1/2024 12:20:00.25 AM"),
        timed("31.05.2024 23:59:59", "01.06.2024 00:00:00,5", "01.06.2024 00:20:00,25"),
        timed("May 31, 2024 23:59:59", "Jun 1, 2024 0:00:00.5", "1 June 2024 0:20:00.25"),
        timed("Fri, 31 May 2024 23:59:59 GMT", "1-Jun-24 0:00:00.5", "June 1st 2024 0:20:00.25"),
        timed("2024/6/1 1:59:59 UTC+02", "2024/6/1 0:00:00.5", "31/05/2024 19:20:00.25 -0500"),
        timed("01/02/2024 10:00", "01/02/2024 10:00:01.5", "01/02/2024 10:20:01.25"),
        "".join(mooncake(1000 * time, given, made, []) for time, given, made in REQUESTS),
    ],
)
def test_every_spelling_gives_the_same_requests(read, content):
    assert requests(read(content)) == REQUESTS


@pytest.mark.parametrize("shift", range(3))
def test_a_character_may_straddle_the_opening_of_a_trace(read, shift):
    text = f"{HEADER[:-1]},coût\n0,1,1,{'x' * shift}\n" + f"1,2,3,{'€' * 999}\n" * 30
    assert read(text).assumptions[-1].endswith("not used: coût.")


def test_a_data_frame_may_have_dates_in_its_index():
    frame = pandas.DataFrame(REQUESTS, columns=["time", "input_tokens", "output_tokens"])
    assert requests(read_trace(frame)) == REQUESTS
    frame["time"] = pandas.to_datetime(frame["time"], unit="s")
    assert requests(read_trace(frame.set_index("time"))) == REQUESTS


def test_mooncake_has_blocks(read):
    trace = read(mooncake(0, 1025, 5, [7, 8, -1]) + "\n" + mooncake(250, 512, 6, [7]))
    assert requests(trace) == [(0, 1025, 5), (0.25, 512, 6)]
    assert (list(trace.block_counts), list(trace.blocks)) == ([3, 1], [7, 8, 2**64 - 1, 7])


def test_burstgpt_failures_are_skipped_with_one_warning(read):
    header = "Timestamp,Model,Request tokens,Response tokens,Total tokens,Log Type\n"
    rows = "2,a,10,4,14,API log\n3,a,0,0,0,API log\n4,a,9,0,9,API log\n8,b,20,1,21,API log\n"
    with pytest.warns(UserWarning, match="skipped 2 failed requests") as caught:
        assert requests(read(header + rows)) == [(0, 10, 4), (6, 20, 1)]
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "has no requests"),
        (b"PK\x03\x04\0\0", "is not a text file"),
        ("arrival_s,input_tokens\n0,1\n", "needs a column output_tokens"),
        ("title\n" + PLAIN + "\n9,x,1\n", ":7: input_tokens: 'x' is not a number"),
        (PLAIN + "9,1,-1\n", ":5: output_tokens: '-1' must be a whole number from 0"),
        (PLAIN + "9,1.5,1\n", ":5: input_tokens: '1.5' must be a whole"),
        (PLAIN + "9,99999999999,1\n", ":5: input_tokens"),
        (HEADER + "0,812.345,1\n", ":2: input_tokens: '812.345' must be a whole"),
        (PLAIN + "9,1\n", ":5: output_tokens: is missing"),
        (PLAIN + "9,1,200,5\n", ":5: the row has more cells"),
        (PLAIN + "nan,1,1\n", ":5: arrival_s: 'nan'"),
        (PLAIN + '"9,5",1,1\n', ":5: arrival_s: '9,5' does not fit the decimal mark"),
        ("time;isl;osl\n1.250;5;5\n", ":2: time: '1.250' may be a fraction or thousands"),
        (timed("01/02/2024 9:00", "01/03/2024 9:00", "01/04/2024 9:00"), "the day or the month"),
        (timed("24-06-08 9:00", "24-06-09 9:00", "24-06-10 9:00"), "the day or the year"),
        (timed("13/05/2024 9:00", "05/14/2024 9:00", "05/15/2024 9:00"), "the day or the month"),
        (timed("Mon 1/1/2024 9:00", "Tue 1/2/2024 9:00", "Wed 1/3/2024 9:00"), "day or the month"),
        *(
            (timed(*[f"{day} 9:00"] * 3), ":2: timestamp: .* is not a date")
            for day in ("May 31", "May 2024", "5/31", "010224", "31.02.2024", "today")
        ),
        (timed("15:46.7", "15:47.1", "15:48.0"), ":2: timestamp: '15:46.7' is not a date"),
        (timed(45246.761, 45246.762, 45246.763), "a spreadsheet's days"),
        (mooncake(0, 5, 5, []) + '{"timestamp": 1,', ":2: is not a whole JSON object"),
        (mooncake(0, 5, 5, []) + '{"timestamp": 1}', ":2: output_length: is missing"),
        (mooncake(0, 2, 5, [1, 2, 3]), "hash_ids: no one size of block fits"),
        pytest.param("x" * 5_000_000, "has a line of over", id="long line"),
    ],
)
def test_a_bad_trace_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_trace_has_a_greatest_size(read, tmp_path, monkeypatch):
    monkeypatch.setattr(_trace, "MOST_REQUESTS", 2)
    with pytest.raises(InputError, match="has over 2 requests"):
        read(PLAIN)
    monkeypatch.setattr(_trace, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="GB; replay a part"):
        read(PLAIN)


@pytest.mark.skipif(not TRACES.is_dir(), reason="the published traces are not here")
@pytest.mark.parametrize(
    ("name", "totals"),
    [
        ("azure_llm_2023_conv.csv", (2000, 2_209_565, 529_807)),
        ("azure_llm_2023_code.csv", (2000, 3_973_157, 59_024)),
        ("mooncake_conversation.jsonl", (350, 4_959_579, 129_425)),
        ("burstgpt_head.csv", (3, 472 + 1087 + 417, 18 + 230 + 276)),
    ],
)
def test_published_traces_have_their_totals(name, totals):
    trace = read_trace(TRACES / name)
    assert (len(trace.arrival_s), sum(trace.input_tokens), sum(trace.output_tokens)) == totals
