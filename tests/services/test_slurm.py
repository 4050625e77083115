"""`cluster run` through a real Slurm, into a real PostgreSQL. Its three nodes are this machine."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from benchmark_stand_ins import started, text_under, wait_until
from daemons import daemon, output
from postgres_server import free_port, running_server

NODES = ("gpu1", "gpu2", "gpu3")
RUN = "cluster run --on slurm --system h100-sxm"
CONFIG = """ClusterName=testing
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={port}
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
TmpFS={folder}/spool-%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
GresTypes=gpu
KillWait=2
ReturnToService=2
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE
PartitionName=brief Nodes=ALL MaxTime=1
"""


@pytest.fixture(scope="module", autouse=True)
def slurm():
    with tempfile.TemporaryDirectory(prefix="llmsim-slurm-") as name, ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o755)
        nodes = "".join(
            f"NodeName={node} NodeHostname={node} NodeAddr=127.0.0.1 Port={free_port()} CPUs=2 "
            "RealMemory=1000 Gres=gpu:h100:8\n"
            for node in NODES
        )
        (folder / "slurm.conf").write_text(nodes + CONFIG.format(folder=folder, port=free_port()))
        for gpu in range(8):
            (folder / f"nvidia{gpu}").symlink_to("/dev/null")
        (folder / "gres.conf").write_text(f"Name=gpu Type=h100 File={folder}/nvidia[0-7]\n")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(64))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv(
            "SLURM_CONF", f"{folder}/slurm.conf"
        )
        kinds = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        files = (f"--{flag}={folder}/munge.{kind}" for flag, kind in kinds.items())
        stack.enter_context(daemon(folder, "munged", "--foreground", "--force", *files))
        wait_until((folder / "munge.socket").exists)
        stack.enter_context(daemon(folder, "slurmctld", "-D"))
        for node in NODES:
            stack.enter_context(daemon(folder, "slurmd", "-D", "-N", node))
        try:
            wait_until(lambda: output("sinfo", "-h", "-p", "main", "-o", "%D %T") == "3 idle\n")
        except AssertionError:
            pytest.fail("".join(log.read_text()[-2000:] for log in folder.glob("*.log")))
        yield
        output("scancel", "--user=root")


def queue():
    return output("squeue", "-h", "-o", "%j").split()


def test_a_slowed_gpu_raises_the_regression_alarm_and_is_named(cli, stand_ins, monkeypatch):
    with running_server() as server, stand_ins.told("environment"):
        monkeypatch.setenv("LLMSIM_DB", f"{server}/postgres")
        whole = cli.json(f"{RUN} --provider acme")
        for _ in range(2):
            assert cli.json(f"{RUN} --provider acme --tests gpu")["regressions"] == []
        with stand_ins.told("slow gpu1 5"):
            slowed = cli.run(f"{RUN} --provider acme --tests gpu")
        with psycopg.connect(f"{server}/postgres") as database:
            query = "SELECT provider, cluster, gpus, grade FROM llmsim_records ORDER BY id"
            rows = database.execute(query).fetchall()
        seen_by_jobs = text_under(stand_ins.folder)

    assert [job["status"] for job in whole["jobs"]] == ["passed"] * 12
    parts = whole["scorecard"]["axes"] + whole["scorecard"]["profiles"]
    assert [part["name"] for part in parts if part["score"] is None] == ["TRAIN_LARGE"]
    assert slowed.returncode == 1
    assert "out of line: gpu1 GPU 5 (GPU-00000005)\n" in slowed.stderr
    assert "regression: acme / testing (8 x h100-sxm): compute is down 2" in slowed.stderr
    # Compute weighs 40 of the 65 that were measured: 100 - 25 x 40 / 65 is 84.6, less noise.
    assert rows[:3] == [("acme", "testing", 8, "A+")] * 3
    assert rows[3][3] in ("B+", "B")
    password = server.split(":")[2].partition("@")[0]
    assert "SLURM_JOB_ID" in seen_by_jobs
    assert password not in seen_by_jobs + text_under(cli.folder) + slowed.stdout + slowed.stderr


def test_a_slow_link_is_put_down_to_its_node(cli, stand_ins):
    stand_ins.be_a_cluster_of(24)
    with stand_ins.told("slow link gpu2"):
        done = cli.run(f"{RUN} --gpus 24 --tests pair fabric train-medium --format json")
    run = json.loads(done.stdout)
    assert [job for job in run["jobs"] if job["status"] != "passed"] == []
    assert [(each["node"], each["gpu"]) for each in run["outliers"]] == [("gpu2", None)]
    assert run["scorecard"]["weak_axis"] == "interconnect"
    ranks = {
        (c[0], c[c.index("--node-rank") + 1], c[c.index("--master-addr") + 1])
        for c in stand_ins.calls("torchrun")
    }
    assert ranks == {("gpu1", "0", "gpu1"), ("gpu2", "1", "gpu1")}


def test_a_server_may_span_nodes_and_a_build_without_mpi_is_found_out(cli, stand_ins):
    with stand_ins.told("no mpi"):
        done = cli.run(f"{RUN} --set system.gpus_per_node=4 --tests fabric serve --format json")
    assert {(job["test"], job["reason"]) for job in json.loads(done.stdout)["jobs"]} == {
        ("fabric", "on gpu1, all_reduce_perf joined 4 of 8 GPUs; build it with MPI=1"),
        ("serve", None),
    }
    servers = [call for call in stand_ins.calls("vllm") if call[2] == "serve"]
    assert {(call[0], "--headless" in call) for call in servers} == {
        ("gpu1", False),
        ("gpu2", True),
    }


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_only_the_runs_own_jobs_are_cancelled(cli, stand_ins, end):
    other = ["sbatch", "--parsable", "--hold", "--job-name=llmsim-0123456789", "--wrap=true"]
    number = subprocess.check_output(other, text=True).strip()
    line, folder = f"{RUN} --tests gpu fabric --output", "my run's $HOME"
    with stand_ins.told("hang all_reduce_perf"), started(cli, line, folder) as run:
        wait_until(stand_ins.hanging)
        os.killpg(run.pid, end)
        assert run.wait(60) == (130 if end == signal.SIGINT else -end)
    if end == signal.SIGKILL:
        assert len(queue()) == 2
        cli.output("cluster run --clean", folder)
    wait_until(lambda: queue() == ["llmsim-0123456789"] and not stand_ins.hanging())
    output("scancel", number)

    if end == signal.SIGINT:
        assert "6 of 6 jobs passed" in cli.output(line, folder)
        assert len(stand_ins.calls("llmsim-microbench")) == 3 * 8


def test_a_job_that_cannot_start_fails_and_does_not_wait(cli, stand_ins, monkeypatch):
    output("scontrol", "update", "NodeName=gpu3", "State=DRAIN", "Reason=testing")
    try:
        too_many = cli.run(f"{RUN} --gpus 24 --tests gpu")
        named = cli.run(f"{RUN} --nodes gpu2,gpu3 --tests gpu")
    finally:
        output("scontrol", "update", "NodeName=gpu3", "State=RESUME")
    assert "Slurm misreads" in cli.run(f"{RUN} --output 100%j").stderr
    assert too_many.returncode == 2
    assert "has 2 (gpu3 is drained)" in too_many.stderr
    assert named.returncode == 1
    assert "3 of 6 jobs passed" in named.stdout
    assert "it did not start: gpu3 is drained" in named.stdout

    monkeypatch.setenv("SBATCH_PARTITION", "brief")
    assert "it did not start: Partition" in cli.run(f"{RUN} --tests gpu").stdout
    wait_until(lambda: queue() == [])
