"""A profile of load is read by its times, however it was saved."""

import re

import pytest

import llmsim
from llmsim._readers.profile import read_profile

HEADER = "hour,requests_per_s\n"


@pytest.fixture
def rates(tmp_path):
    def read(text):
        (tmp_path / "load.csv").write_text(text)
        return [float(rate) for rate in read_profile(tmp_path / "load.csv")[0]]

    return read


def labelled(*labels, header=HEADER):
    return header + "".join(
        f"{when},{rate}\n" for when, rate in zip(labels, (4, 9, 6), strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        labelled(11, 12, 13),
        labelled(23, 0, 1),
        labelled("11:00", "12:00", "13:00"),
        labelled("11am", "noon", "1 PM"),
        labelled("11-12pm", "12-1pm", "1-2pm"),
        labelled("09:00 - 10:00", "10:00 - 11:00", "11:00 - 12:00"),
        labelled("0900", "1000", "1100"),
        labelled("9h", "10h", "11h", header="heure,rps\n"),
        labelled("9:00", "9:15", "9:30", header="Time (UTC),QPS\n"),
        labelled(0, 8, 16),
        labelled("2025-03-31T23:00Z", "2025-04-01T00:00Z", "2025-04-01T01:00Z"),
        labelled(1750000000, 1750003600, 1750007200, header="timestamp,rps\n"),
        labelled("31/03/2025,23", "01/04/2025,0", "01/04/2025,1", header="date," + HEADER),
        labelled("Mon,23", "Tue,0", "Tue,1", header="day," + HEADER),
        HEADER + "7,6\n5,4\n6,9\n",
        "hour,rpm\n0,240\n1,540\n2,360\n",
        "time,requests\n0:00,7200\n0:30,16200\n1:00,10800\n",
        "region," + HEADER + "west,0,1\nwest,1,2\nwest,2,6\neast,0,3\neast,1,7\n",
    ],
)
def test_every_spelling_gives_the_same_rates(rates, text):
    assert rates(text) == [4, 9, 6]


@pytest.mark.parametrize(
    ("times", "step"),
    [
        ((46103, 46103.0416666667, 46103.0833333333), 3600),
        ((46103.5, 46103.5104, 46103.5208), 900),
        ((0, 0.0417, 0.0833), 3600),
        ((0, 0.25, 0.5), 900),  # Hours, as they are whole minutes.
    ],
)
def test_a_spreadsheets_bare_times_are_days(rates, times, step):
    counts = "".join(f"{time},{7200 * n}\n" for n, time in enumerate(times))
    assert rates("time,requests\n" + counts) == [7200 * n / step for n in range(3)]


def test_hours_that_go_round_the_clock_are_several_days(rates):
    assert rates(HEADER + "".join(f"{n % 24},{n}\n" for n in range(48))) == list(range(48))


@pytest.mark.parametrize(
    "text",
    [
        labelled(0, 1, 2) + "Grand Total,19\nDaily average,6.3\n",
        labelled("a", "b", "c", header="slot,rps\n") + "SUM:,19\n",
        "hour,region,rps\n0,x,4\n0,All,4\n1,x,9\n2,x,6\n,Peak,9\n",
    ],
)
def test_summary_rows_are_skipped_with_a_warning(rates, text):
    with pytest.warns(UserWarning, match="skipped . summary row"):
        assert rates(text) == [4, 9, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (labelled(0, 1, 1), ":4: repeats the time of line 3"),
        ("hour,case,rps\n0,low,1\n0,high,5\n", ":3: repeats the time of line 2"),
        (labelled(0, 1, 5), ":3: no row follows this one"),
        (labelled(0, 1, ""), ":4: hour: '' must be a time"),
        (labelled("2025-01-01", "2025-01-02", "2025-01-03", header="date,rps\n"), "hides the peak"),
        ("rps\n" + "2\n" * 24 + "48\n", ":26: is the sum of the rows above"),
        ("region,rps\nx,1\ny,2\n", "needs a column hour"),
    ],
)
def test_a_profile_with_two_readings_is_refused(rates, text, message):
    with pytest.raises(llmsim.InputError, match=re.escape(message)):
        rates(text)


def test_a_plan_says_how_it_read_the_profile(tmp_path):
    (path := tmp_path / "load.csv").write_text("hour,site,rps,isl\n0,a,2,9\n0,b,5,9\n1,a,1,9\n")
    plan = llmsim.plan("llama-3.1-8b", "h100-sxm", isl=512, osl=64, gpus=1, profile=path)
    assert plan.assumptions[0] == (
        "The profile's cycle is 2 hours (by hour, summed over site), with a peak of 7.00 "
        "requests/s. Columns that are not used: isl."
    )
