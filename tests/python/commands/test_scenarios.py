"""`--scenario` and `--save-scenario`."""

import pytest

import llmsim

JOB = {"model": "llama-3.1-8b", "isl": "1k", "osl": 256}
FASTER = {"gpu.hbm_bandwidth": "9 TB/s"}
QUESTIONS = {
    llmsim.frontier: JOB | {"gpus": 2, "max_ttft": "1s", "prefill_system": "system.yaml"},
    llmsim.estimate: JOB | {"tp": 2, "requests_per_s": 3},
    llmsim.train: {"model": "llama-3.1-8b", "gpus": 8, "seq_len": "4k", "global_batch": 32},
    llmsim.plan: JOB | {"gpus": 1, "mode": "aggregated", "budget": "50k"},
    llmsim.sensitivity: JOB | {"gpus": 1},
    llmsim.tco: {"owner": "neocloud"},
    llmsim.hardware: {"owner": "renter"},
}
SERVING = "version: 1\nmodel: llama-3.1-8b\nsystem: h200-sxm\nisl: 1k\nosl: 256\ngpus: 1\n"


@pytest.mark.parametrize("command", QUESTIONS, ids=lambda command: command.__name__)
def test_a_saved_question_has_the_same_answer_from_another_folder(
    command, named_system, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "saved").mkdir()
    question = QUESTIONS[command] | {"system": named_system("mine").name, "set": FASTER}
    answer = command(**question, save_scenario="saved/q.yaml")
    command(scenario="saved/q.yaml", save_scenario="again.yaml")
    monkeypatch.chdir(tmp_path / "saved")
    for name in ("q.yaml", "../again.yaml"):
        # A system that came from a file is named by its path from the working folder.
        assert figures(command(scenario=name)) == figures(answer)


def figures(value):
    if hasattr(value, "__dict__"):
        value = vars(value)
    if isinstance(value, tuple):
        return [figures(item) for item in value]
    if not isinstance(value, dict):
        return value
    passed_over = ("search_s", "_question", "prefill_system", "estimate_command")
    return {key: figures(item) for key, item in value.items() if key not in passed_over}


def test_a_model_and_the_whole_catalogue_are_saved(tmp_path):
    file = tmp_path / "q.yaml"
    summary = llmsim.model("qwen3-32b", tp=4, set={"model.vocab": 1000}, save_scenario=file)
    assert llmsim.model(scenario=file) == summary
    assert llmsim.hardware(save_scenario=file) == llmsim.hardware(scenario=file)


def test_a_flag_that_a_scenario_cannot_hold_gets_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="no place for --context"):
        llmsim.model("qwen3-32b", context="8k", save_scenario=tmp_path / "q.yaml")


def test_a_profile_is_saved_as_its_rates(tmp_path):
    load, file = tmp_path / "load.csv", tmp_path / "q.yaml"
    load.write_text("requests_per_s\n1\n4\n")
    plan = llmsim.plan(**JOB, system="h200-sxm", gpus=1, profile=load, save_scenario=file)
    load.unlink()
    assert llmsim.plan(scenario=file) == plan


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"tp": 2, "dp": 40, "concurrency": 400},
        {"tp": 2, "prefill_dp": 3, "concurrency": 24},
        {"model": "deepseek-r1", "attention_dp": 16, "ep": 16, "concurrency": 2048},
    ],
)
def test_estimate_saves_its_very_point(layout, tmp_path):
    limited, file = tmp_path / "limited.yaml", tmp_path / "q.yaml"
    limited.write_text(SERVING + "max_ttft: 1 ms\n")
    estimate = llmsim.estimate(scenario=limited, **layout, save_scenario=file)
    (point,) = llmsim.frontier(scenario=file).points
    assert vars(point).items() <= vars(estimate).items()
    assert llmsim.compare(file, file).a.point == point
    assert llmsim.estimate(scenario=file) == estimate


def test_keywords_are_laid_over_the_file(cli):
    (cli.folder / "q.yaml").write_text(SERVING + "tp: 4\nset: {gpu.hbm_bandwidth: 9 TB/s}\n")
    answer = cli.json("estimate --scenario q.yaml --isl 2k --set scenario.tp=null")
    expected = llmsim.estimate("llama-3.1-8b", "h200-sxm", isl="2k", osl=256, set=FASTER)
    assert (answer["tp"], answer["ttft_ms"]) == (1, expected.ttft_ms)


def test_scaling_frees_the_pins_of_a_scenario():
    run = llmsim.train(scenario="mlperf-lora-h100", recompute="full")
    assert run.best.tp == 4
    assert set(run.scaling().recompute) != {"full"}
    assert llmsim.hardware(scenario="mlperf-405b-gb200-nvfp4").precision == "bf16"


def test_a_python_caller_is_told_what_is_missing():
    with pytest.raises(llmsim.InputError, match="frontier needs --system, --osl, or a --scenario"):
        llmsim.frontier("llama-3.1-8b", isl=8)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "q.yaml"),
        ("- a\n", "q.yaml"),
        (SERVING.replace("version: 1", "version: 9"), "version"),
        (SERVING.replace("osl: 256\n", ""), "needs --osl, which .*q.yaml does not give"),
        (SERVING.replace("1k", "long"), "q.yaml:4.*isl"),
        (SERVING + "tpp: 2\n", "q.yaml:7.*tp"),
        (SERVING + "tp: {a: 1}\n", "q.yaml:7.*tp"),
        (SERVING + "set: [a]\n", "q.yaml:7.*set"),
        (SERVING + "assumptions: {gpu.tdp: {value: 1 W}}\n", "source"),
        (SERVING + "extends: ./q.yaml\n", "q.yaml"),
        ("version: 1\nextends: mlperf-lora-h100\n", "about training"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(text, said, tmp_path):
    (tmp_path / "q.yaml").write_text(text)
    with pytest.raises(llmsim.InputError, match=said) as refusal:
        llmsim.frontier(scenario=tmp_path / "q.yaml")
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["absent/q.yaml", "q.json", "q", "."])
def test_the_destination_is_checked_before_the_work(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(llmsim.InputError, match="--save-scenario"):
        llmsim.tco("no-such-system", save_scenario=name)


def test_a_refused_question_leaves_the_file_alone(tmp_path):
    file = tmp_path / "q.yaml"
    file.write_text(SERVING)
    with pytest.raises(llmsim.InputError):
        llmsim.frontier(scenario=file, tp="many", save_scenario=file)
    assert file.read_text() == SERVING
