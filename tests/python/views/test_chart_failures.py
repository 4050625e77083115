"""A chart that fails costs one line, and never the answer."""

import json
import resource
import shlex
from pathlib import Path

import pytest

import llmsim
from llmsim._views import renderer as _renderer
from llmsim.cli import main

FRONTIER = "frontier --model llama-3.1-8b --system h200-sxm --isl 64 --osl 8 --gpus 1"
ASK = {"model": "llama-3.1-8b", "system": "h200-sxm", "isl": 64, "osl": 8, "gpus": 1}


@pytest.fixture
def renderer_dies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = "import os, sys; print('a\\nstack\\ntrace', file=sys.stderr); os.kill(os.getpid(), 9)"
    monkeypatch.setattr(_renderer, "_PROGRAM", program)
    _renderer.runtime_script.cache_clear()


def test_the_real_renderer_under_a_limit_on_virtual_memory(cli):
    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (16_000_000 * 1024,) * 2)

    result = cli.run(f"{FRONTIER} --format json --plot f.svg", preexec_fn=limit)
    assert json.loads(result.stdout)["points"]
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "ulimit -v 16000000" in line


@pytest.mark.parametrize("name", ["f.svg", "f.png", "f.html"])
def test_the_answer_is_printed_and_an_older_chart_is_kept(renderer_dies, capsys, name):
    Path(name).write_text("older")
    assert main(shlex.split(f"{FRONTIER} --format json --plot {name}")) == 1
    output, errors = capsys.readouterr()
    assert json.loads(output)["points"]
    assert errors == "llmsim: error: --plot: no chart was saved; the renderer failed: Killed\n"
    assert Path(name).read_text() == "older"


def test_the_answer_comes_before_the_chart_is_drawn(tmp_path, monkeypatch, capsys):
    printed = []

    def fail(*_):
        printed.append(capsys.readouterr().out)
        raise MemoryError

    monkeypatch.setattr("llmsim._views.charts.frontier_chart", fail)
    assert main([*shlex.split(FRONTIER), "--format=json", f"--plot={tmp_path}/f.svg"]) == 1
    assert json.loads(printed[0])["points"]
    assert capsys.readouterr().err == "llmsim: error: --plot: no chart was saved; MemoryError\n"


def test_a_report_keeps_its_tables(renderer_dies, capsys):
    llmsim.frontier(**ASK, save_scenario="ask.yaml")
    assert main(["report", "ask.yaml", "--output", "page.html"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "the page has no charts" in line
    page = Path("page.html").read_text()
    assert "<table>" in page
    assert "<script" not in page


def test_python_keeps_the_result(renderer_dies):
    with pytest.warns(UserWarning, match="no chart was saved") as caught:
        front = llmsim.frontier(**ASK, plot="f.svg")
    assert caught[0].filename == __file__
    assert "<table>" in front._repr_html_()
    with pytest.raises(OSError, match="the renderer failed"):
        front.plot("f.svg")
