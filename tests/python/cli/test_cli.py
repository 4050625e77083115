"""The program's contract with scripts: keys, formats, streams and exit statuses."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys

import pytest

import llmsim
from llmsim.cli.command import load_commands

POINT_KEYS = {
    *("system", "mode", "gpus", "tp", "pp", "ep", "attention_dp", "dp", "concurrency"),
    *("tok_s_per_user", "output_tok_s_per_gpu", "ttft_ms", "tpot_ms"),
    *("usd_per_m_output_tokens", "choices"),
}
QUESTION = "--model llama-3.1-8b --system h200-sxm --isl 1k --osl 256"
ESTIMATE = f"estimate {QUESTION}"
FRONTIER = f"frontier {QUESTION} --gpus 4"
MODEL = "model llama-3.1-8b"


def test_model_counts_are_whole_numbers(cli):
    answer = cli.json("model llama-3.1-8b --context 2k --tp 2 --kv-cache fp8")
    # By hand: K and V, 32 layers, 8 heads of 128, 1 byte each, 2,048 tokens.
    kv = 2 * 32 * 8 * 128 * 2048
    expected = {
        "total_params": 8_030_261_248,
        "active_params": 8_030_261_248,
        "weight_bytes": 2 * 8_030_261_248,
        "kv_bytes_per_sequence": kv,
        "kv_bytes_per_sequence_per_gpu": kv // 2,
    }
    assert {key: answer[key] for key in expected} == expected
    assert all(type(answer[key]) is int for key in expected)


def test_estimate_is_a_point_with_its_terms(cli):
    answer = cli.json(ESTIMATE, "--tp", 2, "--dp", 3)
    assert answer.keys() >= POINT_KEYS | {"decode_step", "memory", "bottleneck", "assumptions"}
    assert (answer["gpus"], answer["concurrency"], answer["mode"]) == (6, 1, "aggregated")
    assert answer["tok_s_per_user"] == pytest.approx(1000 / answer["tpot_ms"])
    assert answer["prefill_memory"] is None


def test_frontier_has_its_keys_and_a_quiet_stderr(cli):
    result = cli.run(FRONTIER, "--format=json")
    answer = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (0, "")
    assert answer["evaluated"] >= len(answer["points"]) > 1
    assert answer["search_s"] > 0
    assert all(point.keys() >= POINT_KEYS for point in answer["points"])


@pytest.mark.parametrize(
    "search",
    [
        "--mode aggregated",
        "--mode disaggregated",
        "--mode disaggregated --prefill-system ./system.yaml",
        "--ep 2 --attention-dp 2 --overlap true --redundant-experts 2",
    ],
)
def test_estimate_reproduces_frontier_points_from_their_json(cli, named_system, search):
    named_system("my-h200")
    question = "--model qwen3-30b-a3b --system h100-sxm --isl 2k --osl 256 --weights fp8"
    points = cli.json(f"frontier {question} --gpus 8 {search}")["points"]
    for point in (points[0], points[len(points) // 2], points[-1]):
        layout = {key: point[key] for key in ("tp", "pp", "ep", "attention_dp", "dp")}
        keywords = layout | {"concurrency": point["concurrency"]} | point["choices"]
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in keywords.items()]
        again = cli.json(f"estimate {question}", *flags)
        assert {key: again[key] for key in point} == point


@pytest.mark.parametrize("command", [ESTIMATE, FRONTIER, MODEL])
def test_csv_holds_the_values_of_the_json(cli, command):
    answer = cli.json(command)
    rows = list(csv.DictReader(io.StringIO(cli.output(command, "--format", "csv"))))
    for row, record in zip(rows, answer.get("points", [answer]), strict=True):
        for key, cell in row.items():
            value = "; ".join(record[key]) if key in ("caveats", "broken_rules") else record[key]
            assert (cell if isinstance(value, str) else json.loads(cell or "null")) == value


@pytest.mark.parametrize("name", ["=1+1", "+SUM(A1)", "-2,3", "@x"])
def test_csv_keeps_a_name_from_being_a_formula(cli, named_system, name):
    text = cli.output(ESTIMATE, "--system", named_system(name), "--format", "csv")
    assert next(csv.DictReader(io.StringIO(text)))["system"] == f"'{name}"


@pytest.mark.parametrize("command", [ESTIMATE, FRONTIER])
def test_one_output_token_leaves_tpot_undefined(cli, command):
    answer = cli.json(command, "--osl", 1)
    for point in answer.get("points", [answer]):
        assert (point["tpot_ms"], point["tok_s_per_user"]) == (None, None)
    assert "None" not in cli.output(command, "--osl", 1)


def test_set_is_repeatable_and_applied_in_order(cli):
    slow, fast = (f"--set gpu.hbm_bandwidth={rate}TB/s" for rate in (2, 8))
    price = "--set costs.usd_per_gpu_hour=3.6"
    answer = cli.json(f"{ESTIMATE} {price} {slow} {fast}")
    assert answer["tpot_ms"] < cli.json(f"{ESTIMATE} {fast} {slow}")["tpot_ms"]
    # $3.60 an hour is $1,000 for a million seconds.
    assert answer["usd_per_m_output_tokens"] == pytest.approx(1000 / answer["output_tok_s_per_gpu"])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("", "frontier, estimate, train"),
        ("fronteir", "did you mean frontier?"),
        ("model", "needs MODEL"),
        ("model llama-3.1-8c", "llama-3.1-8b"),
        ("model missing.yaml", "missing.yaml"),
        (f"{MODEL} --context 0", "--context"),
        (f"{MODEL} --set gpu.sms=1", "gpu.sms"),
        (f"{MODEL} --format xml", "--format"),
        ("estimate --model llama-3.1-8b --system h200-sxm", "needs --isl, --osl"),
        (f"{ESTIMATE} --concurency 4", "did you mean --concurrency?"),
        (f"{ESTIMATE} --attention_dp 2", "did you mean --attention-dp?"),
        (f"{ESTIMATE} --system h200-sxm b200-sxm", "unexpected argument 'b200-sxm'"),
        (f"{ESTIMATE} --system h200-smx", "h200-sxm"),
        (f"{ESTIMATE} --isl -5", "--isl"),
        (f"{ESTIMATE} --isl 1.5", "--isl"),
        (f"{ESTIMATE} --osl nan", "--osl"),
        (f"{ESTIMATE} --osl", "--osl"),
        (f"{ESTIMATE} --tp 3", "divi"),
        (f"{ESTIMATE} --weights fp7", "--weights"),
        (f"{ESTIMATE} --overlap maybe", "--overlap"),
        (f"{ESTIMATE} --prefix-hit-rate 50", "--prefix-hit-rate"),
        (f"{ESTIMATE} --mode both", "--mode"),
        (f"{ESTIMATE} --mode aggregated --prefill-tp 2", "--prefill-tp"),
        (f"{ESTIMATE} --set gpu.hbm_bandwidth", "PATH=VALUE"),
        (f"{ESTIMATE} --set gpu.hbm_bandwith=1TB/s", "hbm_bandwidth"),
        (f"{ESTIMATE} --dot missing/graph.dot", "--dot"),
        (f"{FRONTIER} --max-ttft 5", "unit"),
        (f"{FRONTIER} --min-tok-s-per-user inf", "--min-tok-s-per-user"),
        (f"{FRONTIER} --gpus 0", "--gpus"),
        (f"{FRONTIER} --gpus 999999999", "--gpus"),
        (f"{FRONTIER} --as-of 2025-13", "--as-of"),
        (f"{FRONTIER} --draft-tokens 2", "--draft-tokens"),
        (f"{FRONTIER} --system h200-sxm", "two systems are named"),
        (f"{FRONTIER} --mode aggregated --prefill-dp 2", "--prefill-dp"),
        (f"{FRONTIER} --plot chart.jpg", ".svg, .png or .html"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, line, said):
    result = cli.run(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert len(result.stderr.splitlines()) == 1
    assert said in result.stderr


def test_a_name_that_is_not_utf8_gets_one_line(cli):
    result = cli.run("model", os.fsdecode(b"caf\xe9\n.yaml"))
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize("command", [ESTIMATE, FRONTIER])
def test_nothing_feasible_names_the_limit_with_status_3(cli, command):
    result = cli.run(command, "--model", "llama-3.1-405b")  # 812 GB, on at most 4 x 151 GB.
    assert (result.returncode, result.stdout) == (3, "")
    assert "limit: " in result.stderr
    assert "Nearest fix: " in result.stderr


def test_one_infeasible_system_does_not_stop_the_others(cli):
    # 141 GB of weights fit a B300's 288 GB and not an A100's 40.
    line = "frontier --model llama-3.1-70b --system a100-sxm-40gb b300-sxm --isl 1k --osl 1k"
    result = cli.run(
        line, "--gpus=1", "--format=json", env=os.environ | {"PYTHONWARNINGS": "error"}
    )
    answer = json.loads(result.stdout)
    assert result.returncode == 0
    assert {point["system"] for point in answer["points"]} == {"b300-sxm"}
    assert [each["system"] for each in answer["infeasible"]] == ["a100-sxm-40gb"]
    assert result.stderr.startswith("llmsim: warning: nothing is feasible on a100-sxm-40gb")


@pytest.mark.parametrize("command", ["", *(command.name for command in load_commands())])
def test_help_has_examples_and_the_catalogue(cli, command):
    text = cli.output(f"{command} --help")
    assert f"  llmsim {command}" in text.partition("\nexamples:\n")[2]
    assert all(name in text for name in llmsim.model_names() + llmsim.system_names())
    assert max(map(len, text.splitlines())) <= 100


def test_version(cli):
    assert cli.output("--version") == f"llmsim {llmsim.__version__}\n"


def test_frontier_as_json_imports_no_library_and_no_other_command():
    program = "import sys; from llmsim import cli; cli.main(); print(*sys.modules, file=sys.stderr)"
    words = [sys.executable, "-c", program, *FRONTIER.split(), "--format=json"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    assert json.loads(result.stdout)["points"]
    modules = set(result.stderr.split())
    assert not modules & {"rich", "altair", "pandas", "numpy", "sqlalchemy"}
    commands = {f"llmsim._commands.{each.name}" for each in load_commands()}
    assert modules & commands == {"llmsim._commands.frontier"}
    assert not any("_workflows" in name for name in modules)


@pytest.mark.parametrize("line", [FRONTIER, f"{FRONTIER} --format json", "--help"])
def test_a_closed_pipe_is_quiet(cli, line):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(cli.words(line), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_ctrl_c_stops_a_search_that_shows_progress():
    # The bar is told not to wait, so that its first drawing proves that the search has begun.
    program = "from llmsim import cli; cli.progress._PATIENCE_S = 0; raise SystemExit(cli.main())"
    line = "frontier --model deepseek-r1 --isl 8k --osl 1k --gpus 576 --threads 1 --system"
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", program, *line.split(), *llmsim.system_names()],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as search:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 4096)
        search.send_signal(signal.SIGINT)
        shown += read_until_closed(screen)
        assert (search.wait(), search.stdout.read()) == (130, b"")
    assert b"Traceback" not in shown


def read_until_closed(screen):
    text = b""
    try:
        while chunk := os.read(screen, 4096):
            text += chunk
    except OSError:  # How Linux says that the other end has closed.
        pass
    os.close(screen)
    return text
