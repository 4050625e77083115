"""The explorer's answers, without a browser: what they read, and what reproduces them."""

import asyncio
import html
import io
import itertools
import json
import os
import random
import re
import socket
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from config_samples import DENSE

import llmsim
from llmsim import _core
from llmsim._workflows.explore import live, uploads
from llmsim._workflows.explore.desk import open_desk
from llmsim._workflows.explore.fields import frontier_options, query
from llmsim._workflows.explore.frontier_page import FrontierPage
from llmsim._workflows.explore.frontier_view import FrontierView
from llmsim._workflows.explore.ladder_page import ladder_contents
from llmsim._workflows.explore.recipe import Recipe
from llmsim.cli import main
from llmsim.cli.command import load_commands
from llmsim.cli.parser import parse

ROOT = Path(__file__).resolve().parents[3]
SMALL = {"model": "llama-3.1-8b", "system": "h200-sxm", "isl": "1k", "osl": "256", "gpus": "2"}
AWKWARD = 'it\'s "my" $HOME `id` <b>é.json'


@pytest.fixture
def home(tmp_path):
    """The user's folder, where files hide catalogue entries and could not be read as them."""
    for name in ("h200-sxm", "llama-3.1-8b", "vllm", "neocloud", "keynote", "keynote-gb200"):
        (tmp_path / name).write_text("not: [YAML")
    return tmp_path


@pytest.fixture
def desk(home):
    with chdir(home), open_desk() as opened:
        yield opened


def shown(text):
    """The command and the Python in a place's HTML."""
    return [html.unescape(each) for each in re.findall(r"<pre>(.*?)</pre>", text, re.DOTALL)[-2:]]


def in_a_shell(command, folder):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", command], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def in_python(program, folder):
    names = {}
    with chdir(folder):
        exec(program, names)
    return names["answer"]


def upload(desk, name, text):
    return desk.uploads.add({name: text.encode()})


@pytest.mark.parametrize(
    "fields",
    [
        {"system": "h200-sxm,b200-sxm", "engine": "vllm", "owner": "neocloud", "per": "dollar"},
        {"gpu.hbm_bandwidth": "9.6 TB/s", "costs.usd_per_gpu_hour": "2", "max_ttft": "1 s"},
        {
            "change": "h200-sxm",
            "gpu.hbm_bandwidth": "2TB/s",
            "set": "model.vocab=64000, gpu.sms=99",
        },
        {"model": AWKWARD, "ignore_key": "-odd key,$x", "min_tok_s_per_user": "60"},
    ],
    ids=["names", "settings", "a copy", "an upload"],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_command_and_the_python_give_what_the_page_shows(desk, home, fields):
    fields = SMALL | fields
    if fields["model"] == AWKWARD:
        (home / AWKWARD).write_text(text := json.dumps(DENSE | {"-odd key": 7, "$x": 8}))
        fields["model"] = upload(desk, AWKWARD, text)
    view = FrontierView(desk)
    page = view.curves(fields, None)
    drawn = [(row["tok_s_per_user"], row["ttft_ms"]) for row in page["chart"].rows]

    command, program = shown(page["recipe"])
    points = json.loads(in_a_shell(f"{command} --format json", home))["points"]
    answer = in_python(program, home)
    assert [(point["tok_s_per_user"], point["ttft_ms"]) for point in points] == drawn
    assert [(point.tok_s_per_user, point.ttft_ms) for point in answer.points] == drawn
    verdict = " ".join(answer.to_text().partition("\n\n")[0].split())
    assert verdict in html.unescape(page["verdict"])
    assert "<b>é" not in page["verdict"] + page["recipe"]

    command, program = shown(view.point(fields | {"point": str(len(drawn) - 1)}, None)["terms"])
    last = json.loads(in_a_shell(f"{command} --format json", home))
    assert (last["tok_s_per_user"], last["ttft_ms"]) == drawn[-1]
    assert in_python(program, home).ttft_ms == drawn[-1][1]


def test_a_copy_of_a_system_is_drawn_beside_it(desk):
    fields = SMALL | {"change": "h200-sxm", "gpu.hbm_bandwidth": "9.6TB/s"}
    rows = FrontierView(desk).curves(fields, None)["chart"].rows
    fastest = {row["system"]: row["tok_s_per_user"] for row in rows}
    # Twice the bandwidth helps one user, and cannot do more than double their speed.
    assert 1.2 < fastest["h200-sxm-changed"] / fastest["h200-sxm"] < 2


def test_the_ladder_is_the_studys(desk):
    page = ladder_contents({}, desk, None)
    cells = [re.findall(r">([^<]*)</td>", row)[:4] for row in page["verdict"].split("<tr>")[2:]]
    # The README's table is made by `study keynote`, and another test keeps it so.
    table = (ROOT / "README.md").read_text().partition("<!-- generated: headline -->")[2]
    assert len(cells) == 4
    assert [f"| {' | '.join(row)} |" for row in cells] == table.splitlines()[3:7]

    page = ladder_contents({"system.scale_out.latency": "10 us"}, desk, None)
    command, _ = shown(page["recipe"])
    assert command == "llmsim study catalogue:keynote --set 'system.scale_out.latency=10 us'"
    sides = ("keynote-h200-tp64", "keynote-gb200")
    ratio = llmsim.compare(*sides, set={"system.scale_out.latency": "10 us"}).ratio
    assert f">{ratio:.1f}x<" in page["verdict"].split("<tr>")[2]


def test_any_text_survives_the_shell_python_and_the_address():
    draw = random.Random(21)
    texts = ["".join(draw.choices("a1-= '\"\\$`;&#*,é\n", k=draw.randint(1, 8))) for _ in range(60)]
    keywords = {"model": texts[0], "system": ["a"], "isl": "007", "osl": "-1"}
    keywords |= {"ignore_key": texts[1:30], "set": texts[30:]}
    recipe = Recipe("frontier", keywords, {})

    words = in_a_shell(f"llmsim() {{ printf '%s\\0' \"$@\"; }}\n{recipe.shell()}", ROOT)
    assert parse(load_commands(), words.split("\0")[:-1])[1] == keywords | {"format": "table"}
    call = recipe.python().partition("llmsim.frontier")[2].removesuffix("print(answer.to_text())")
    assert eval(f"dict{call}") == keywords
    fields = dict(zip(texts, reversed(texts), strict=True))
    assert dict(parse_qsl(query(fields)[1:])) == fields


@pytest.mark.parametrize(
    "fields",
    [
        *({key: "PATH"} for key in ("model", "system", "engine", "owner", "draft_model", "change")),
        {"prefill_system": "PATH"},
        {"model": "some-org/some-model"},
        {"system": "h200-sxm,PATH"},
        {"gpu.hbm_bandwidth": "{extends: PATH}"},
        *({"set": f"{path}=PATH"} for path in ("system.gpu", "costs.owner", "scenario.model")),
        *({"set": f"{path}=word"} for path in ("system.gpu", "system. engine", "gpu.extends")),
        {"set": "system.costs={owner: PATH}"},
        {"set": "system.scale_up={a: PATH}"},
        {"upload": "{version: 1, extends: PATH}"},
        {"upload": '{"version": 1, "\\u0045xtends ": "PATH"}'},
        {"upload": "name: &key extends\nversion: 1\n*key : PATH"},
        {"upload": "{version: 1, extends: some-org/some-model}"},
    ],
    ids=str,
)
def test_no_path_that_a_request_names_is_read(desk, home, fields):
    (secret := home / "secret.yaml").write_text("version: 1\nextends: h100-sxm\n")
    fields = {key: text.replace("PATH", str(secret)) for key, text in fields.items()}
    if "upload" in fields:
        fields = {"model": upload(desk, "mine.yaml", fields["upload"])}
    log = _core.ReadLog()
    with pytest.raises(llmsim.InputError, match=r"not in the list|must be a word|only"):
        FrontierView(desk).curves(SMALL | fields, None)
    assert {Path(os.fsdecode(path)).name for path in log.take()} <= {"mine.yaml"}


def test_the_form_has_no_option_that_only_a_path_can_give():
    (command,) = load_commands("frontier")
    assert command.flags.keys() - frontier_options().keys() == {
        *("scenario", "trace", "time_unit", "hash_block_size", "threads"),
        *("save_scenario", "plot", "deploy", "target"),
    }


def test_an_upload_may_extend_a_built_in_model(desk):
    key = upload(desk, "mine.yaml", "version: 1\nextends: llama-3.1-8b\n")
    own, built_in = (FrontierView(desk).curves(SMALL | m, None) for m in ({"model": key}, {}))
    assert own["chart"].rows == built_in["chart"].rows


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"system": ",".join(llmsim.system_names()[:7])}, "from 1 to 6"),
        ({"system": ""}, "from 1 to 6"),
        ({"isl": ""}, "needs --isl"),
        ({"isl": "1" * 301}, "at most 300"),
        ({"isl": "1\n2"}, "one line"),
        ({"gpus": "2000"}, "--gpus"),
        ({"model": "upload:0123456789ab"}, "upload it again"),
        ({"point": "-1"}, "no point"),
    ],
)
def test_a_question_has_limits(desk, fields, said):
    with pytest.raises(llmsim.InputError, match=said):
        FrontierView(desk).curves(SMALL | fields, None)


def test_a_search_is_stopped_after_a_minute_and_the_page_lives_on(desk, monkeypatch):
    monkeypatch.setattr(live.pn.state, "onload", lambda _: None)
    page = FrontierPage(desk)
    page.fields = SMALL
    monkeypatch.setattr(page, "steps", lambda: [FrontierView(desk).curves])

    def answer(seconds):
        """The clock jumps once the search has begun."""
        clock = itertools.chain([0, 0], itertools.repeat(seconds))
        monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=clock.__next__))
        asyncio.run(page._follow())
        return page.places["message"].object, page.places["chart"].drawing

    message, chart = answer(61)
    assert ("this takes over 60 s" in message, chart) == (True, "")
    message, chart = answer(59)
    assert (message, "h200-sxm" in chart) == ("", True)


@pytest.mark.parametrize(
    "files",
    [
        {"../up.json": b"{}"},
        {"h200-sxm": b"{}"},
        {"a\n.json": b"{}"},
        {"a.json": b"{}", "b.json": b"{}"},
        {"hf_quant_config.json": b"{}"},
        {"a.json": bytes(uploads.MOST_BYTES + 1)},
    ],
    ids=lambda files: repr(list(files)),
)
def test_an_upload_has_limits(files):
    with pytest.raises(llmsim.InputError, match="upload"):
        uploads.Uploads().add(files)


def test_only_the_latest_uploads_are_kept_and_any_server_gives_one_the_same_key():
    kept = uploads.Uploads()
    keys = [kept.add({"a.json": bytes(n)}) for n in range(17)]
    assert [kept.get(key) is not None for key in keys] == [False] + [True] * 16
    assert uploads.Uploads().add({"a.json": bytes(3)}) == keys[3]


def test_the_deployment_files_work_wherever_they_are_unpacked(desk, tmp_path_factory):
    fields = SMALL | {"model": upload(desk, "config.json", json.dumps(DENSE)), "point": "0"}
    fields |= {"system": "h100-sxm", "mode": "aggregated"}
    view = FrontierView(desk)
    first = view.curves(fields, None)["chart"].rows[0]
    with pytest.warns(UserWarning, match="Set MODEL"):
        packed = view.deployment(fields, "slurm")
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("unpacked"))
        assert archive.getinfo("deployment/benchmark.sh").external_attr >> 16 & 0o100
        assert not any(b"llmsim-explore" in archive.read(name) for name in archive.namelist())
    assert (folder / "deployment/serve.sbatch").exists()
    again = llmsim.estimate(scenario=folder / "deployment/llmsim-prediction.yaml")
    assert again.ttft_ms == pytest.approx(first["ttft_ms"])


def test_a_busy_port_gets_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["explore", "--port", str(taken.getsockname()[1])]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "already in use); give another" in line


@pytest.mark.parametrize("port", ["-1", "65536", "80.5", "", "²"])
def test_a_port_is_a_number(port):
    with pytest.raises(llmsim.InputError, match="from 0 to 65535"):
        llmsim.explore(port=port)


def test_without_the_extra_one_line_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "panel", None)
    assert main(["explore", "--port", "0"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "llmsim[explore]" in line
