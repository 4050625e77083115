"""No output replaces a file that its command reads, or another output."""

import inspect
import json
import pickle
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import llmsim
from llmsim.cli import main
from llmsim.cli.command import load_commands

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CONFIG = {
    "model_type": "llama",
    "hidden_size": 1024,
    "intermediate_size": 4096,
    "num_hidden_layers": 4,
    "num_attention_heads": 8,
    "vocab_size": 32000,
}
YAML = {
    "in/draft.yaml": "extends: llama-3.1-8b",
    "in/system.yaml": "extends: rack.yaml",
    "in/rack.yaml": "extends: h200-sxm\ngpu: gpu.yaml\ncosts: price.yaml",
    "in/prefill.yaml": "extends: h200-sxm",
    "in/gpu.yaml": "extends: h200",
    "in/price.yaml": "extends: h200\nowner: owner.yaml",
    "in/owner.yaml": "extends: neocloud",
    "in/engine.yaml": "extends: old-engine.yaml",
    "in/old-engine.yaml": "extends: vllm",
    "in/framework.yaml": "extends: megatron",
    "in/base.yaml": "model: net\nsystem: system.yaml\ngpus: 2",
    "in/serve.yaml": "extends: base.yaml\nengine: engine.yaml\nisl: 64\nosl: 8",
    "in/train.yaml": "extends: base.yaml\nframework: framework.yaml\nseq_len: 64\nglobal_batch: 8",
    "in/study.yaml": "title: Mine\nrows:\n  - {id: a, title: A, of: serve.yaml, over: serve.yaml}",
    "in/fleet.yaml": "months: 1\nsystems: system.yaml\nservices:\n"
    "  a: {scenario: serve.yaml, profile: profile.csv}",
    "in/runs.yaml": "provider: acme\ncluster: east\nruns:\n  - {hbm_tb_per_s: 4}",
}
OTHERS = {
    "in/net/config.json": json.dumps(CONFIG),
    "in/net/hf_quant_config.json": '{"quantization": {"quant_algo": "FP8"}}',
    "in/trace.csv": "arrival_s,isl,osl\n0,64,8\n1,32,8\n2,64,4\n",
    "in/profile.csv": "requests_per_s\n1\n2\n",
    "in/rows.csv": "model,system,engine,isl,osl,concurrency,measured_tpot_ms\n"
    "in/net,in/system.yaml,in/engine.yaml,64,8,1,2\n",
    "in/copy.csv": "op,bytes,measured_us\nhbm_copy,1000000000,600\n",
}

MODEL = "net/config.json net/hf_quant_config.json"
SYSTEM = "system.yaml rack.yaml gpu.yaml price.yaml owner.yaml"
ENGINE = "engine.yaml old-engine.yaml"
SCENARIO = "serve.yaml base.yaml"
SERVING = f"{SCENARIO} {MODEL} {SYSTEM} {ENGINE}"
ASK = "--scenario in/serve.yaml"
DRAFT = "--draft-model in/draft.yaml --draft-tokens 1 --acceptance-rate 0.5"
CLUSTER = "in/copy.csv in/runs.yaml --system in/system.yaml"

# By command, its arguments and the files that it then reads.
QUESTIONS = {
    "frontier": (f"{ASK} --trace in/trace.csv", f"{SERVING} trace.csv"),
    "estimate": (
        f"{ASK} {DRAFT} --prefill-system in/prefill.yaml",
        f"{SERVING} draft.yaml prefill.yaml",
    ),
    "train": ("--scenario in/train.yaml", f"train.yaml base.yaml framework.yaml {MODEL} {SYSTEM}"),
    "plan": (
        f"{ASK} --trace in/trace.csv --profile in/profile.csv",
        f"{SERVING} trace.csv profile.csv",
    ),
    "fleet": ("in/fleet.yaml", f"fleet.yaml {SERVING} profile.csv"),
    "replay": (f"in/trace.csv {ASK}", f"{SERVING} trace.csv"),
    "sweep": (f"{ASK} --trace in/trace.csv", f"{SERVING} trace.csv"),
    "tco": (ASK, f"{SCENARIO} {SYSTEM}"),
    "sensitivity": (ASK, SERVING),
    "hardware": (f"{ASK} --baseline in/prefill.yaml", f"{SCENARIO} {SYSTEM} prefill.yaml"),
    "model": (ASK, f"{SCENARIO} {MODEL}"),
    "compare": ("in/serve.yaml in/serve.yaml", SERVING),
    "study": ("in/study.yaml", f"study.yaml {SERVING}"),
    "report": ("in/serve.yaml", SERVING),
    "predict": ("in/rows.csv", f"rows.csv {MODEL} {SYSTEM} {ENGINE}"),
    "cluster expect": ("--system in/system.yaml", SYSTEM),
    "validate": ("in/rows.csv", f"rows.csv {MODEL} {SYSTEM} {ENGINE}"),
    "calibrate": ("in/rows.csv", f"rows.csv {MODEL} {SYSTEM} {ENGINE}"),
    "cluster score": (CLUSTER, f"copy.csv runs.yaml {SYSTEM}"),
    "cluster record": (CLUSTER, f"copy.csv runs.yaml {SYSTEM}"),
    "cluster history": ("--db in/history.db", "history.db"),
}
# Any other keyword that takes a path is taken to write, and needs a suffix here.
READ_ONLY = {
    *("model", "draft_model", "system", "prefill_system", "baseline", "engine", "framework"),
    *("owner", "scenario", "trace", "profile", "cases", "a", "b", "name", "source", "other"),
    *("file", "cluster history db", "pod_patch", "provision", "clean"),
}
SUFFIXES = {
    **dict.fromkeys(("save_scenario", "save_model", "save_system", "calibrate output"), ".yaml"),
    "plot": ".svg",
    "dot": ".dot",
    "db": ".db",
    "sweep output": ".csv",
    "fleet output": ".xlsx",
    "report output": ".html",
}
WRITERS = [
    (command.name, key)
    for command in load_commands()
    for key, keyword in inspect.signature(inspect.unwrap(command.function)).parameters.items()
    if "PathLike" in str(keyword.annotation) and not {key, f"{command.name} {key}"} & READ_ONLY
]
WRITERS.remove(("validate", "output"))  # A folder, which has a test of its own.
WRITERS = [writer for writer in WRITERS if writer[1] != "deploy"]  # The same.
WRITERS = [writer for writer in WRITERS if writer[0] != "cluster run"]  # In test_cluster_run.py.


def run(line):
    return main(shlex.split(line))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/net").mkdir(parents=True)
    for name, text in ({k: f"version: 1\n{v}\n" for k, v in YAML.items()} | OTHERS).items():
        Path(name).write_text(text)


@pytest.mark.parametrize(("command", "keyword"), WRITERS)
def test_no_flag_writes_over_any_file_that_its_command_reads(capsys, command, keyword):
    arguments, names = QUESTIONS[command]
    suffix = SUFFIXES.get(f"{command} {keyword}") or SUFFIXES[keyword]
    if command == "cluster history":
        assert run(f"cluster record {CLUSTER} --db in/history.db") == 0
    before = contents()
    for name in names.split():
        source, soft, hard = Path("in", name), Path(f"soft{suffix}"), Path(f"hard{suffix}")
        soft.symlink_to(source)
        hard.hardlink_to(source)
        for target in (source, soft, hard):
            capsys.readouterr()
            status = run(f"{command} {arguments} --{keyword.replace('_', '-')} {target}")
            output, errors = capsys.readouterr()
            assert (status, output) == (2, ""), name
            if target.suffix == suffix:
                assert f"'{target}' is one of the inputs" in errors, name
        soft.unlink()
        hard.unlink()
        assert contents() == before, name


def test_measured_tables_do_not_replace_a_table_that_is_validated(monkeypatch):
    monkeypatch.setattr("llmsim._readers.microbench._DRIVER_NODES", (Path(),))
    with pytest.raises(llmsim.InputError, match=r"'in/copy.csv' is one of the inputs"):
        llmsim.validate("in/copy.csv", system="h200-sxm", gpu=True, output="in")


def test_a_fit_into_a_folder_spares_the_engine_that_it_extends():
    llmsim.calibrate("in/rows.csv", output="in")
    before = contents()
    with pytest.raises(llmsim.InputError, match="is one of the inputs"):
        llmsim.calibrate("in/rows.csv", engine="in/vllm-calibrated.yaml", output="in")
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"estimate {ASK} --dot out.yaml --save-scenario in/../out.yaml",
        f"model {ASK} --save-model out.yaml --save-scenario link.yaml",
        f"frontier {ASK} --plot out.svg --save-scenario out.svg",
    ],
)
def test_two_outputs_never_share_a_file(capsys, line):
    Path("link.yaml").symlink_to("out.yaml")
    before = contents()
    assert run(line) == 2
    assert "is also written by" in capsys.readouterr().err
    assert contents() == before


def test_a_file_that_the_scenario_names_is_spared_though_the_command_has_no_use_for_it():
    with pytest.raises(llmsim.InputError, match="is one of the inputs"):
        llmsim.model(scenario="in/serve.yaml", save_model="in/system.yaml")


def test_a_device_takes_any_number_of_outputs():
    assert run(f"estimate {ASK} --dot /dev/null --save-scenario /dev/null") == 0


def test_one_refused_output_stops_the_others():
    before = contents()
    assert run(f"estimate {ASK} --dot new.dot --save-scenario in/gpu.yaml") == 2
    assert contents() == before


def test_a_journal_spares_the_inputs():
    Path("out.csv.journal").symlink_to("in/trace.csv")
    with pytest.raises(llmsim.InputError, match=r"'out.csv.journal' is one of the inputs"):
        llmsim.sweep(scenario="in/serve.yaml", trace="in/trace.csv", output="out.csv")


def test_a_search_is_refused_before_it_makes_progress():
    shares = []
    with pytest.raises(llmsim.InputError, match="is one of the inputs"):
        llmsim.frontier(
            scenario="in/serve.yaml", save_scenario="in/gpu.yaml", progress=shares.append
        )
    assert shares == []


def test_a_later_chart_spares_the_inputs_of_its_result():
    trace = Path("in/trace.csv").rename("trace.html")
    result = llmsim.replay(scenario="in/serve.yaml", trace=trace)
    with pytest.raises(llmsim.InputError, match="is one of the inputs"):
        result.plot(trace)
    assert trace.read_text() == OTHERS["in/trace.csv"]


def test_what_only_an_earlier_call_or_a_callback_read_may_be_replaced():
    saved = Path("in/serve.yaml")
    llmsim.estimate(scenario=saved)
    question = {"isl": 96, "osl": 8, "gpus": 1, "save_scenario": saved}
    llmsim.frontier("in/net", "h200-sxm", **question, progress=lambda _: saved.read_text())
    assert "isl: 96" in saved.read_text()


def test_a_function_is_guarded_on_any_thread_and_once_pickled():
    model = pickle.loads(pickle.dumps(llmsim.model))
    with ThreadPoolExecutor(1) as pool:
        error = pool.submit(model, "in/draft.yaml", save_model="in/draft.yaml").exception()
    assert "is one of the inputs" in str(error)


def test_saved_files_hold_after_their_folder_moves(tmp_path, monkeypatch):
    here = tmp_path / "project"
    (here / "out").mkdir(parents=True)
    Path("in").rename(here / "in")
    monkeypatch.chdir(here)
    Path("in/net").rename("net")
    owner = {"costs.owner": here / "in/owner.yaml", "system.engine": "in/engine.yaml"}
    first = llmsim.estimate(
        "net", here / "in/system.yaml", isl=64, osl=8, set=owner, save_scenario="out/ask.yaml"
    )
    llmsim.calibrate("in/copy.csv", system="h200-sxm", engine="in/engine.yaml", output="out/e.yaml")
    llmsim.cluster.score(
        "in/copy.csv", system="in/system.yaml", set=owner, save_system="out/s.yaml"
    )
    fitted = llmsim.estimate(scenario="out/ask.yaml", system="out/s.yaml", engine="out/e.yaml")
    assert not [path for path in Path("out").iterdir() if str(tmp_path) in path.read_text()]

    here.rename(tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    assert llmsim.estimate(scenario="moved/out/ask.yaml") == first
    files = {"system": "moved/out/s.yaml", "engine": "moved/out/e.yaml"}
    assert llmsim.estimate(scenario="moved/out/ask.yaml", **files) == fitted


def test_a_saved_scenario_keeps_a_linked_config_beside_its_quantisation():
    Path("in/net/config.json").rename("blob")
    Path("in/net/config.json").symlink_to("../../blob")
    llmsim.model("in/net/config.json", save_scenario="in/saved.yaml")
    assert llmsim.model(scenario="in/saved.yaml").precision.mlp == "fp8"


def test_a_sweep_resumes_after_its_folder_moves(tmp_path, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    grid = {"scenario": "serve.yaml", "isl": [32, 64], "output": "out.csv", "threads": 1}
    monkeypatch.chdir("in")
    with pytest.raises(KeyboardInterrupt):
        llmsim.sweep(**grid, progress=stop)
    (tmp_path / "in").rename(tmp_path / "moved")
    assert llmsim.sweep(**grid).resumed == 1
