"""`cluster run` through a real control plane of Kubernetes. Only the kubelets are stand-ins."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from benchmark_stand_ins import started, text_under, wait_until
from control_plane import control_plane

HERE = Path(__file__).parent
RUN = "cluster run --on kubernetes --system h100-sxm --image suite:1"
JOBS = "/apis/batch/v1/namespaces/tests/jobs"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    with control_plane(folder) as api:
        yield folder, api


@pytest.fixture
def api(plane, monkeypatch):
    folder, api = plane
    monkeypatch.setenv("KUBECONFIG", str(folder / "kubeconfig"))
    monkeypatch.setenv("KUBECACHEDIR", str(folder / "cache"))
    return api


def names(api, path=JOBS):
    return [each["metadata"]["name"] for each in api(path)["items"]]


def accepted(path):
    words = ["kubectl", "create", "--dry-run=server", "--validate=strict", "-o=name", "-f", path]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return [name.partition("/")[0] for name in done.stdout.split()]


@pytest.mark.usefixtures("api")
def test_the_server_accepts_every_job_and_the_modules_plugins(cli):
    (cli.folder / "patch.yaml").write_text(
        "spec: {template: {spec: {runtimeClassName: null, imagePullSecrets: [{name: mine}]}}}"
    )
    line = "cluster run --on kubernetes --system h100-sxm --gpus 64 --pod-patch patch.yaml"
    run = cli.json(line, "--dry-run", "--output=run", "--image=a/b:'$(NODE)\"#{x}")
    kinds = accepted(cli.folder / "run/jobs")
    assert kinds.count("job.batch") == len(run["jobs"]) == 3 * (8 + 8 + 8 + 4)
    assert kinds.count("service") == sum(len(job["nodes"]) > 1 for job in run["jobs"])
    (job,) = json.loads((cli.folder / "run/jobs/serve-1.json").read_text())["items"]
    pod = job["spec"]["template"]["spec"]
    assert pod["imagePullSecrets"] == [{"name": "mine"}]
    assert pod["containers"][0]["image"] == "a/b:'$(NODE)\"#{x}"
    assert accepted(HERE.parents[1] / "pipeline/aws/device-plugins.yaml") == ["daemonset.apps"] * 2


def test_the_jobs_run_on_their_nodes_and_a_slow_one_is_named(cli, api, stand_ins):
    stand_ins.be_a_cluster_of(16)
    with stand_ins.told("slow gpu2", "fail torchrun"):
        done = cli.run(
            f"{RUN} --gpus 16 --tests gpu fabric train-medium --output run --format json"
        )
    run = json.loads(done.stdout)
    failed = {job["test"]: job["reason"] for job in run["jobs"] if job["status"] != "passed"}
    assert failed.keys() == {"train-medium"}
    assert "CUDA out of memory" in failed["train-medium"]
    assert [(each["node"], each["gpu"]) for each in run["outliers"]] == [("gpu2", None)]
    ratios = {part["name"]: part["ratio"] for part in run["scorecard"]["axes"]}
    assert [ratios["compute"], ratios["interconnect"]] == pytest.approx([0.75, 1], abs=0.01)
    assert run["recorded"].startswith("kubernetes / testing")
    written = text_under(cli.folder / "run")
    assert '"vpc.amazonaws.com/efa": "4"' in written
    assert "PRIVATE KEY" not in written
    assert api.token not in written
    for kind in ("secrets", "services"):
        assert names(api, f"/api/v1/namespaces/tests/{kind}") == names(api) == []


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_only_the_runs_own_jobs_are_deleted(cli, api, stand_ins, end):
    pod = {"restartPolicy": "Never", "containers": [{"name": "it", "image": "it"}]}
    metadata = {"name": "other", "labels": {"llmsim/run": "llmsim-0123456789"}}
    api(JOBS, {"metadata": metadata, "spec": {"suspend": True, "template": {"spec": pod}}})
    with stand_ins.told("hang vllm"), started(cli, f"{RUN} --tests serve --output run") as run:
        wait_until(stand_ins.hanging)
        os.killpg(run.pid, end)
        run.wait(60)
    if end == signal.SIGKILL:
        assert len(names(api)) == 2
        cli.output("cluster run --clean run")
    assert names(api) == ["other"]
    wait_until(lambda: not stand_ins.hanging())
    api(f"{JOBS}/other", {"propagationPolicy": "Background"}, "DELETE")


@pytest.mark.usefixtures("api", "stand_ins")
def test_an_image_that_cannot_be_pulled_fails_at_once_and_scores_nothing(cli):
    done = cli.run(f"{RUN} --tests gpu --image missing")
    assert done.returncode == 1
    assert "it did not start: ImagePullBackOff" in done.stdout
    assert "nothing was measured" in done.stderr


@pytest.mark.usefixtures("stand_ins", "providers")
def test_a_modules_kubeconfig_leads_to_its_cluster(cli, plane, monkeypatch):
    folder, api = plane
    shutil.copytree(HERE / "module", cli.folder / "lab")
    monkeypatch.setenv("KUBECONFIG", os.devnull)
    monkeypatch.setenv("TF_VAR_kubeconfig", (folder / "kubeconfig").read_text())
    line = "cluster run --provision lab --yes --system h100-sxm --image suite:1 --tests gpu"
    assert cli.json(line)["recorded"].startswith("lab / h100-sxm")
    assert "from-the-module" in names(api, "/api/v1/namespaces/tests/configmaps")
    assert (cli.folder / "lab/events").read_text().split() == ["made", "destroyed"]
