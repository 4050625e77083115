"""An interrupted sweep keeps its rows, and resumes only the same question."""

import json
import signal
import subprocess
import time

import pytest

import llmsim


@pytest.fixture
def run(tmp_path):
    """Sweeps six cells on a system whose GPU is in a second file."""
    (tmp_path / "my gpu.yaml").write_text("version: 1\nextends: h200\n")
    system = tmp_path / "system.yaml"
    system.write_text("version: 1\nextends: h200-sxm\ngpu: my gpu.yaml  # Ours.\n")
    grid = {"command": "estimate", "isl": 512, "osl": 64, "concurrency": range(1, 7)}
    grid["output"] = tmp_path / "rows.csv"
    return lambda **keywords: llmsim.sweep("llama-3.1-8b", system, **grid | keywords)


def interrupt(run, cells):
    def progress(done):
        if done >= cells / 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(progress=progress)


@pytest.fixture
def journal(run, tmp_path):
    """That of a sweep that was stopped after three cells."""
    interrupt(run, 3)
    return tmp_path / "rows.csv.journal"


def test_only_the_missing_cells_run(run, journal, tmp_path):
    assert not (tmp_path / "rows.csv").exists()
    done = []
    result = run(progress=done.append)
    assert (result.resumed, done) == (3, [4 / 6, 5 / 6, 1])
    assert not journal.exists()
    assert result == run(output=tmp_path / "whole.csv")
    assert (tmp_path / "rows.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_torn_last_line_is_dropped(run, journal):
    journal.write_bytes(journal.read_bytes()[:-20])
    interrupt(run, 4)
    result = run()
    assert result.resumed == 4
    assert result == run(output=None)


def test_a_torn_header_starts_again(run, journal):
    journal.write_bytes(journal.read_bytes()[:30])
    assert run().resumed == 0


def refused(run, journal, message, **keywords):
    before = journal.read_bytes()
    with pytest.raises(llmsim.InputError, match=message):
        run(**keywords)
    assert journal.read_bytes() == before


@pytest.mark.parametrize(
    "change", [{"osl": 65}, {"concurrency": range(6, 0, -1)}, {"set": "gpu.tdp=900W"}]
)
def test_another_grid_is_refused(run, journal, change):
    refused(run, journal, "another grid", **change)


@pytest.mark.parametrize("name", ["system.yaml", "my gpu.yaml"])
def test_a_changed_file_is_refused(run, journal, name):
    with journal.with_name(name).open("a") as file:
        file.write("name: changed\n")
    refused(run, journal, f"{name} changed")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"llmsim": "0.0.1"}, "by llmsim 0.0.1"),
        ({"build": "0"}, "another build"),
        ({"version": 2}, "not in version 1"),
        ({"format": "notes"}, "not the journal"),
    ],
)
def test_another_writer_is_refused(run, journal, change, message):
    header, _, cells = journal.read_text().partition("\n")
    journal.write_text(f"{json.dumps(json.loads(header) | change)}\n{cells}")
    refused(run, journal, message)


@pytest.mark.parametrize("line", ["{", '{"cell": 6, "answer": ""}', '{"cell": 5, "answer": [[1]]}'])
def test_a_damaged_line_is_named(run, journal, line):
    journal.write_text(f"{journal.read_text()}{line}\n")
    refused(run, journal, "line 5 is damaged")


def test_two_sweeps_cannot_share_an_output(run):
    with pytest.raises(llmsim.InputError, match="another sweep is writing"):
        run(progress=lambda _: run())


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_same_command_resumes_after_a_signal(cli, stop, status):
    line = "sweep --command estimate --model qwen3-8b --system h200-sxm --isl 512 --osl 64"
    line += f" --threads 1 --output rows.csv --concurrency {' '.join(map(str, range(1, 401)))}"
    output, journal = cli.folder / "rows.csv", cli.folder / "rows.csv.journal"
    output.write_text("earlier")
    with subprocess.Popen(
        cli.words(line),
        cwd=cli.folder,
        stderr=subprocess.PIPE,
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not journal.exists() or journal.read_bytes().count(b"\n") < 3:
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(stop)
        assert (process.stderr.read(), process.wait()) == (b"", status)
    assert output.read_text() == "earlier"
    result = cli.json(line)
    assert 2 <= result["resumed"] < 400
    assert [row["concurrency"] for row in result["rows"]] == list(range(1, 401))
