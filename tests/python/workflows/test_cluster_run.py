"""`cluster run` on this machine, among stand-ins. tests/services has the real schedulers."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from benchmark_stand_ins import StandIns, started, text_under, wait_until

import llmsim
from llmsim._readers.suite_log import read_node_log
from llmsim.cli import main

ROOT = Path(__file__).resolve().parents[3]
RUN = "cluster run --system h100-sxm"
HOST = socket.gethostname()


@pytest.fixture
def stand_ins(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return StandIns(tmp_path_factory.mktemp("stand-ins") / "all").install(monkeypatch)


def run(**keywords):
    return llmsim.cluster.run("h100-sxm", **keywords)


def ratios(card):
    parts = card.axes + card.profiles
    return {part.name: part.ratio for part in parts if part.ratio and part.name != "stability"}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    """A whole run, with secrets in its environment."""
    folder = tmp_path_factory.mktemp("healthy")
    with pytest.MonkeyPatch.context() as patch:
        stand_ins = StandIns(folder / "stand-ins").install(patch)
        for name in ("PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "HF_TOKEN"):
            patch.setenv(name, "correct-horse")
        (stand_ins.folder / "environment").touch()
        (stand_ins.folder / "checkpoint").mkdir()
        return run(output=folder / "run", db=folder / "history.db", provider="acme"), stand_ins


def test_a_healthy_machine_shows_all_that_is_expected_of_it(healthy):
    done, stand_ins = healthy
    assert [job.status for job in done.jobs] == ["passed"] * 12
    parts = ("compute", "interconnect", "memory", "TRAIN_MEDIUM", "INFER_BATCH", "INFER_LATENCY")
    assert ratios(done.scorecard) == pytest.approx(dict.fromkeys(parts, 1), abs=0.01)
    assert (done.outliers, done.errors, list(done._alarms())) == ((), (), [])
    assert len(stand_ins.calls("llmsim-microbench")) == 3 * 8
    assert sum("dummy" in call for call in stand_ins.calls("vllm")) == 3

    folder = Path(done.folder)
    written = (folder / "runs.yaml").read_text()
    listed = {row.metric for row in llmsim.cluster.expect("h100-sxm").rows if row.expected}
    assert {metric for metric in listed if written.count(metric) != 3} == {"variation"}
    (record,) = llmsim.cluster.history(db=folder.parent / "history.db").records
    assert (record.provider, record.cluster) == ("acme", HOST)
    assert record.scorecard == done.scorecard == llmsim.cluster.score(folder / "runs.yaml")


def test_no_secret_reaches_a_job_or_the_folder(healthy):
    done, stand_ins = healthy
    assert "CUDA_VISIBLE_DEVICES=" in (stand_ins.folder / "environment").read_text()
    assert "correct-horse" not in text_under(Path(done.folder).parent)


def test_the_served_checkpoint_has_the_profiles_shape(healthy):
    checkpoint = healthy[1].folder / "checkpoint"
    ours, named = llmsim.model(checkpoint), llmsim.model("llama-3.3-70b", weights="fp8")
    assert (ours.total_params, ours.weight_bytes) == (named.total_params, named.weight_bytes)
    assert len(json.loads((checkpoint / "tokenizer.json").read_text())["model"]["vocab"]) == 128256


@pytest.mark.parametrize("name", ["gpu-1-n0", "fabric-1", "train-medium-1", "serve-1"])
def test_a_log_that_is_cut_anywhere_fails_and_invents_nothing(healthy, tmp_path, name):
    source = Path(healthy[0].folder, "logs", name, "0.log")
    whole, text = read_node_log(source), source.read_bytes()
    for end in range(0, len(text) - 2, len(text) // 60):
        (tmp_path / "cut.log").write_bytes(text[:end])
        cut = read_node_log(tmp_path / "cut.log")
        assert cut.faults
        assert set(cut.figures) <= set(whole.figures)


def test_a_slow_gpu_is_named_and_one_with_ecc_errors_rejects_its_runs(stand_ins, capsys):
    with stand_ins.told("slow here 3"):
        assert main(f"{RUN} --tests gpu".split()) == 1
    said = capsys.readouterr()
    assert re.search(rf"{HOST} GPU 3 \(GPU-00000003\) is 2[45]% slow", said.out)
    assert said.err.endswith(f"out of line: {HOST} GPU 3 (GPU-00000003)\n")

    with stand_ins.told("ecc here 6"):
        faulty = run(tests="fabric")
    assert [(each.gpu[:5], each.metric) for each in faulty.outliers] == [
        ("GPU 6", "ecc_errors_per_hour")
    ]
    assert (faulty.scorecard, faulty.recorded) == (None, None)
    assert "ECC errors an hour" in faulty.errors[0]


def test_failed_tests_are_reported_the_others_count_and_only_they_run_again(stand_ins, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6,7")
    stand_ins.be_a_cluster_of(2)
    asked = {"gpus": 2, "tests": ["fabric", "train-medium", "serve"], "output": "run"}
    with stand_ins.told("fail torchrun", "fail batch 8", "environment"):
        done = run(**asked)
        visible = re.findall(
            "CUDA_VISIBLE_DEVICES=(.*)", (stand_ins.folder / "environment").read_text()
        )
    assert {(job.test, job.reason) for job in done.jobs} == {
        ("fabric", None),
        ("train-medium", f"on {HOST}, it ended with status 1: RuntimeError: CUDA out of memory"),
        ("serve", f"on {HOST}, vLLM served 0 of 24 requests at batch 8"),
    }
    assert ratios(done.scorecard).keys() == {"interconnect", "INFER_BATCH", "INFER_LATENCY"}
    assert set(visible) == {"4,6"}

    assert {job.status for job in run(**asked).jobs} == {"passed"}
    assert len(stand_ins.calls("all_reduce_perf")) == 3
    assert "out of memory" in Path("run/logs/train-medium-1.try1/0.log").read_text()


def test_a_gpu_that_computes_wrongly_fails_its_job(stand_ins):
    with stand_ins.told("wrong here 1"):
        done = run(gpus=2, tests="gpu")
    assert "GPU 1 (GPU-00000001) failed the microbenchmarks: FAILED copy" in done.jobs[0].reason


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_ends_its_job_and_the_same_command_resumes_it(cli, stand_ins, end):
    line = f"{RUN} --tests fabric train-medium"
    with stand_ins.told("hang torchrun"), started(cli, line) as first:
        wait_until(stand_ins.hanging)
        os.killpg(first.pid, end)
        assert first.wait(30) == (130 if end == signal.SIGINT else -end)
    wait_until(lambda: not stand_ins.hanging())
    assert main(line.split()) == 0
    assert len(stand_ins.calls("all_reduce_perf")) == 3
    assert len(list(Path().glob("llmsim-run-*"))) == 1


@pytest.mark.parametrize("why", ["no gpu", "no driver", "none visible"])
def test_with_no_gpu_it_says_so_and_writes_nothing(stand_ins, monkeypatch, why):
    changes = {"no driver": ("PATH", "/nowhere"), "none visible": ("CUDA_VISIBLE_DEVICES", "")}
    monkeypatch.setenv(*changes.get(why, ("UNUSED", "")))
    with stand_ins.told(why), pytest.raises(llmsim.InputError, match=r"no NVIDIA GPU.*nothing was"):
        run()
    assert list(Path().iterdir()) == []


def test_the_full_level_follows_the_framework(stand_ins):
    plan = run(gpus=64, on="slurm", level="full", dry_run=True, output="run")
    runs = {job.test: job.repeat for job in plan.jobs}
    assert runs == dict.fromkeys(["gpu", "node", "pair", "fabric"], 10) | dict.fromkeys(
        ["train-large", "train-medium", "serve"], 3
    )
    assert "--train-iters 1000 " in Path("run/jobs/train-large-1.sbatch").read_text()
    assert "--train-iters 500 " in Path("run/jobs/train-medium-1.sbatch").read_text()
    assert Path("run/jobs/serve-1.sbatch").read_text().count("REQUESTS=10000 ") == 4
    assert run(gpus=64, on="slurm", dry_run=True).likely_s < 45 * 60
    assert (stand_ins.folder / "calls").read_text() == ""


def test_training_runs_the_layout_that_is_expected():
    jobs = {job.test: job for job in run(gpus=64, on="slurm", dry_run=True).jobs}
    for row in llmsim.cluster.expect("h100-sxm", gpus=64).rows:
        if row.metric.startswith("train"):
            job = jobs[row.part.lower().replace("_", "-")]
            flags = dict(re.findall(r"--(\S+) (\d+)", f"{row.method} {job.command}"))
            for ours, theirs in {
                "tp": "tensor-model",
                "pp": "pipeline-model",
                "cp": "context",
            }.items():
                assert flags[ours] == flags[f"{theirs}-parallel-size"]
            assert flags["micro-batch"] == flags["micro-batch-size"]
            assert f"on {8 * len(job.nodes)} GPUs" in row.method


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs ShellCheck")
@pytest.mark.usefixtures("stand_ins")
def test_the_scripts_of_several_nodes_pass_shellcheck():
    asked = {"system": "gb200-nvl72", "gpus": 8, "on": "kubernetes", "dry_run": True}
    llmsim.cluster.run(**asked, output="run")
    for path in Path("run/jobs").glob("*-1*.json"):
        pod = json.loads(path.read_text())["items"][-1]["spec"]["template"]["spec"]
        Path(f"{path.stem}.sh").write_text(pod["containers"][0]["command"][2].replace("$$", "$"))
    words = ["shellcheck", "--shell=bash", "--severity=warning", "--exclude=SC2034,SC2154"]
    done = subprocess.run([*words, *Path().glob("*.sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"gpus": 16}, "--on local: 16 GPUs take 2 nodes"),
        ({"gpus": 12, "on": "slurm"}, "--gpus: 12 do not fill nodes of 8"),
        ({"on": "pbs"}, "allowed: local, slurm, kubernetes"),
        ({"on": "kubernetes"}, "needs --image"),
        ({"on": "slurm", "nodes": "a\n#SBATCH --x"}, "is no node's name"),
        ({"on": "slurm", "image": "a b"}, "--image: write a reference"),
        ({"on": "kubernetes", "image": "a", "pod_patch": "mine"}, "'mine' is no file that can"),
        ({"level": "slow"}, "quick"),
        ({"tests": "pair"}, "pair cannot run, since it compares three nodes"),
        ({"provision": "."}, "is no folder of .tf files"),
        ({"output": "mine"}, "'mine' is not the folder of a run"),
        ({"output": "run", "level": "full"}, "holds a run with another --level"),
        ({"output": "damaged"}, "run.json: is damaged"),
        ({"db": "mine/notes"}, "is not a database"),
        ({"clean": "run"}, "leave out --system"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(stand_ins, keywords, said):
    run(dry_run=True, output="run")
    Path("mine").mkdir()
    Path("mine/notes").write_text("to keep")
    Path("damaged").mkdir()
    saved = json.loads(Path("run/run.json").read_text())
    Path("damaged/run.json").write_text(json.dumps(saved | {"id": "someone-elses"}))
    with pytest.raises(llmsim.InputError, match=re.escape(said)):
        run(**keywords)
    assert (stand_ins.folder / "calls").read_text() == ""
    assert text_under(Path("mine")) == "to keep"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo 'yaml: line 2' >&2; exit 1", "'patch.yaml': kubectl failed: yaml: line 2"),
        ("""echo '{"kind": "Job"}'""", "'patch.yaml' must patch a Job"),
        ("""sed 's/^{/{"hostNetwork": true, /'""", "'patch.yaml' must patch a Job"),
    ],
)
def test_a_bad_patch_is_refused_before_the_cluster_is_asked(stand_ins, monkeypatch, script, said):
    Path("patch.yaml").touch()
    Path("kubectl").write_text(f'#!/bin/sh\necho "$1 $2" >>asked\n{script}\n')
    Path("kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    with pytest.raises(llmsim.InputError, match=said):
        run(on="kubernetes", image="ours:1", pod_patch="patch.yaml")
    assert Path("asked").read_text() == "patch --local\n"


def test_the_file_of_runs_never_replaces_an_input(stand_ins):
    run(gpus=2, tests="fabric", dry_run=True, output="run")
    Path("run/runs.yaml").write_text(system := "version: 1\nextends: h100-sxm\nname: h100-sxm\n")
    with pytest.raises(llmsim.InputError, match="is one of the inputs"):
        llmsim.cluster.run("run/runs.yaml", gpus=2, tests="fabric", output="run")
    assert Path("run/runs.yaml").read_text() == system


def test_the_image_and_the_weekly_example_agree_with_the_code(stand_ins):
    pinned = re.search(
        r"release: \{version: ([\d.]+)", (ROOT / "hardware/engines/vllm.yaml").read_text()
    )
    assert f"ARG VLLM_VERSION={pinned[1]}\n" in (ROOT / "pipeline/Containerfile").read_text()
    unit = (ROOT / "pipeline/weekly/llmsim-weekly.service").read_text().replace("\\\n", "")
    start, after = re.findall(
        r"(?m)^Exec.*/env llmsim (.*)", unit.replace("${", "").replace("}", "")
    )
    shutil.copytree(ROOT / "pipeline/aws", "aws")
    assert (main([*start.split(), "--dry-run"]), main(after.split())) == (0, 0)
