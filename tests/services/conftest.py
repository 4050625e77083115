"""Tests against real Slurm, PostgreSQL, Kubernetes and OpenTofu, for `./dev check-cluster`."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from benchmark_stand_ins import StandIns


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    """So that no server can be reached from outside, and no client can reach a cloud."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if any(not route.startswith("lo\t") for route in routes) or socket.gethostname() != "localhost":
        pytest.exit(
            "run these with ./dev check-cluster, which gives them a network of their own", 2
        )


@pytest.fixture
def stand_ins(tmp_path_factory, monkeypatch):
    return StandIns(tmp_path_factory.mktemp("stand-ins") / "all").install(monkeypatch)


@pytest.fixture
def providers(tmp_path_factory, monkeypatch):
    """Has OpenTofu take its providers from conda-forge's packages, and from nowhere else."""
    mirror = tmp_path_factory.mktemp("providers")
    (installed,) = (Path(shutil.which("tofu")).parents[1] / "plugins").iterdir()
    # The packages file them under Terraform's registry, and OpenTofu looks under its own.
    (mirror / "main.tf").write_text('resource "null_resource" "it" {}\n')
    needed = subprocess.check_output(["tofu", "providers"], cwd=mirror, text=True)
    shutil.copytree(
        installed, mirror / re.search(r"provider\[([^/]+)", needed)[1], copy_function=os.symlink
    )
    (mirror / "rc").write_text(
        f'provider_installation {{\nfilesystem_mirror {{ path = "{mirror}" }}\n}}'
    )
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(mirror / "rc"))
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("t")))  # A killed run leaves some.
    monkeypatch.setenv("CHECKPOINT_DISABLE", "1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
