"""`--provision` with a real OpenTofu. The module for AWS is only validated."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from benchmark_stand_ins import started, text_under, wait_until

HERE = Path(__file__).parent
ASK = "cluster run --provision lab --on local --system h100-sxm --tests fabric --output run"
RUN = f"{ASK} --yes"

pytestmark = pytest.mark.usefixtures("providers", "stand_ins")


@pytest.fixture
def lab(cli):
    return shutil.copytree(HERE / "module", cli.folder / "lab")


def events(lab):
    return (lab / "events").read_text().split() if (lab / "events").exists() else []


def resources(cli):
    return json.loads((cli.folder / "run/provision/terraform.tfstate").read_text())["resources"]


def test_the_module_for_aws_is_valid_and_keeps_the_contract(tmp_path):
    module = shutil.copytree(HERE.parents[1] / "pipeline/aws", tmp_path / "aws")
    for step in ("fmt -check", "init -backend=false", "validate -json"):
        done = subprocess.run(["tofu", *step.split()], cwd=module, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["diagnostics"] == []
    text = "".join(path.read_text() for path in module.glob("*.tf"))
    declared = set(re.findall(r'(?m)^(?:variable|output) "(\w+)"', text))
    assert declared >= {"name", "system", "nodes", "kubeconfig", "usd_per_hour", "manifests"}


def test_destroy_follows_success_and_no_credential_is_kept(cli, lab, monkeypatch):
    monkeypatch.setenv("TF_VAR_password", "correct-horse")
    done = cli.run(RUN)
    assert (done.returncode, events(lab), resources(cli)) == (0, ["made", "destroyed"], [])
    # Three jobs of 30 s, and 30 minutes to make and destroy it, at $10 a minute.
    assert (
        "2 resources for 8 x h100-sxm. At the module's price it will cost about $315" in done.stderr
    )
    assert "logging in with ***" in text_under(cli.folder / "run")
    assert "correct-horse" not in text_under(cli.folder) + done.stdout + done.stderr

    assert "3 of 3 jobs passed" in cli.output(RUN)
    assert events(lab) == ["made", "destroyed"]  # With nothing left to run, nothing is made.


def test_destroy_follows_a_failed_apply(cli, lab):
    (lab / "fail-apply").touch()
    done = cli.run(RUN)
    assert (done.returncode, events(lab), resources(cli)) == (2, ["made", "destroyed"], [])
    assert "apply failed: local-exec provisioner error" in done.stderr


def test_destroy_follows_failed_tests(cli, lab, stand_ins):
    with stand_ins.told("fail all_reduce_perf"):
        assert cli.run(RUN).returncode == 1
    assert events(lab) == ["made", "destroyed"]


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_destroy_follows_a_signal_during_the_tests_and_outlasts_more(cli, lab, stand_ins, end):
    (lab / "slow-destroy").touch()
    with stand_ins.told("hang all_reduce_perf"), started(cli, RUN) as run:
        wait_until(stand_ins.hanging)
        os.killpg(run.pid, end)
        wait_until((lab / "waiting").exists)
        os.killpg(run.pid, end)
        (lab / "slow-destroy").unlink()
        assert run.wait(60) == 130
    assert (events(lab), resources(cli), stand_ins.hanging()) == (["made", "destroyed"], [], [])


def test_destroy_follows_ctrl_c_during_the_apply(cli, lab, stand_ins):
    (lab / "slow-apply").touch()
    with started(cli, RUN) as run:
        wait_until((lab / "waiting").exists)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(90) == 130
    assert (events(lab), resources(cli)) == (["made", "destroyed"], [])
    assert stand_ins.calls("all_reduce_perf") == []


def test_one_command_cleans_up_a_run_that_was_killed_during_the_apply(cli, lab):
    (lab / "slow-apply").touch()
    with started(cli, RUN) as run:
        wait_until((lab / "waiting").exists)
        assert "another llmsim is using" in cli.run("cluster run --clean run").stderr
        run.kill()
        command = re.search(r"run: llmsim (.*)", run.stderr.read())[1]
    assert events(lab) == ["made"]
    with started(cli, command) as cleaning:
        assert "destroying" in cleaning.stderr.readline()
        (lab / "slow-apply").unlink()
        assert cleaning.wait(90) == 0
    assert (events(lab), resources(cli)) == (["made", "destroyed"], [])


def test_a_failed_destroy_is_an_alarm_and_the_results_still_count(cli, lab):
    (lab / "fail-destroy").touch()
    done = cli.run(RUN)
    assert done.returncode == 1
    assert "grade A+" in done.stdout
    assert "MAY STILL EXIST" in done.stderr.splitlines()[-1]
    (lab / "fail-destroy").unlink()
    cli.output("cluster run --clean run")
    assert (events(lab), resources(cli)) == (["made", "destroyed"], [])


@pytest.mark.parametrize("answer", ["yes", "y", None])
def test_nothing_is_made_without_a_yes_from_a_terminal(cli, lab, answer):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    done = cli.run(ASK, **({"stdin": terminal} if answer else {"input": "yes\n"}))
    os.close(keyboard)
    os.close(terminal)
    assert "it will cost about" in done.stderr
    assert (done.returncode, events(lab)) == (
        (0, ["made", "destroyed"]) if answer == "yes" else (2, [])
    )


@pytest.mark.parametrize(
    ("more", "flags", "said"),
    [
        ('terraform {\n backend "local" { path = "ours.tfstate" }\n}', "", "must name no backend"),
        (
            'resource "terraform_data" "old" {}\n'
            'import {\n to = terraform_data.old\n id = "old"\n}',
            "",
            "would take over",
        ),
        ("", "--on slurm", "needs the output 'nodes'"),
    ],
)
def test_a_module_that_breaks_the_contract_is_not_applied(cli, lab, more, flags, said):
    (lab / "more.tf").write_text(more + "\n")
    done = cli.run(f"{RUN} {flags}")
    assert (done.returncode, events(lab)) == (2, [])
    assert said in done.stderr
