"""Applies an OpenTofu or Terraform module, and destroys what it made.

Only the state and the inputs are kept, in the run's folder. The plan holds the value of every
variable, so it stays in memory.
"""

import json
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from llmsim._base.errors import InputError
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import Plan
from llmsim._workflows.cluster.suite.programs import (
    ProgramError,
    call,
    client_environment,
    in_memory,
    without_secrets,
)
from llmsim._workflows.cluster.suite.report import cost_words
from llmsim._workflows.cluster.suite.stopping import Stop, say

_NEEDED_OUTPUT = {"kubernetes": "kubeconfig", "slurm": "nodes"}
# These could move the state, narrow a destroy, or log credentials.
_OVERRIDES = re.compile(r"TF_(CLI_ARGS|WORKSPACE|LOG)")
_LONGEST_STEP_S = 2 * 3600
_LONGEST_STOP_S = 1800
_DESTROY_TRIES = 2


class Module:
    """The module of one run."""

    def __init__(self, folder: Folder, scratch: str) -> None:
        program = shutil.which("tofu") or shutil.which("terraform")
        if program is None:
            raise InputError("--provision: needs tofu or terraform on the PATH")
        self._folder = folder
        self._words = [program, f"-chdir={folder.saved.question['provision']}"]
        self._own = folder.path.absolute() / "provision"
        self._state = f"-state={self._own / 'terraform.tfstate'}"
        self._inputs = f"-var-file={self._own / 'inputs.tfvars.json'}"
        self._env = {k: v for k, v in client_environment().items() if not _OVERRIDES.match(k)}
        self._env |= {"TF_DATA_DIR": scratch, "TF_IN_AUTOMATION": "1", "CHECKPOINT_DISABLE": "1"}
        self._is_ready = False

    def make(self, plan: Plan, yes: bool, stop: Stop) -> dict[str, Any]:
        """Plan, show the cost, ask, and apply that very plan. Returns the outputs."""
        saved = self._folder.saved
        inputs = {"name": saved.id, "system": plan.system, "nodes": plan.node_count}
        self._own.mkdir(0o700, exist_ok=True)
        self._folder.write("provision/inputs.tfvars.json", json.dumps(inputs))
        self._prepare(stop)
        with in_memory() as planned:
            self._step("plan", self._state, self._inputs, f"-out={planned}", stop=stop)
            changes = json.loads(call([*self._words, "show", "-json", planned], self._env))
            _confirm(_offer(plan, changes), yes, stop)
            saved.has_resources = True
            self._folder.save()
            say(f"provisioning; should llmsim be killed, run: {self._folder.clean_command}")
            self._step("apply", self._state, "-backup=-", planned, stop=stop)
        outputs = json.loads(call([*self._words, "output", self._state, "-json"], self._env))
        return {name: output["value"] for name, output in outputs.items()}

    def destroy(self) -> None:
        """No signal stops it. It waits for the lock of an apply that a killed run left going."""
        say("destroying the cluster")
        waiting = ["-auto-approve", "-backup=-", f"-lock-timeout={_LONGEST_STOP_S}s"]
        for tries_left in reversed(range(_DESTROY_TRIES)):
            try:
                self._prepare(Stop())
                self._step("destroy", self._state, self._inputs, *waiting, stop=Stop())
                break
            except ProgramError as error:
                if not tries_left:
                    raise ProgramError(
                        f"THE CLUSTER MAY STILL EXIST, AND COST MONEY: {error}; "
                        f"run: {self._folder.clean_command}"
                    ) from None
        self._folder.saved.has_resources = self._folder.saved.has_jobs = False
        self._folder.save()
        say("destroyed")

    def _prepare(self, stop: Stop) -> None:
        """With no backend, a module that names one cannot plan, and so cannot touch that state."""
        if not self._is_ready:
            self._step("init", "-backend=false", stop=stop)
        self._is_ready = True

    def _step(self, step: str, *flags: str, stop: Stop) -> None:
        """It writes to a file, since a broken pipe would kill it before it saved the state."""
        stop.check()
        words = [*self._words, step, "-input=false", "-no-color", *flags]
        with in_memory() as path, Path(path).open("ab") as output:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self._env,
                start_new_session=True,
            )
            _wait_or_interrupt(process, stop)
            said = without_secrets(Path(path).read_text(errors="replace"))
        log = self._own / "provision.log"
        with suppress(OSError), log.open("a", encoding="utf-8") as file:
            file.write(f"== {step}\n{said}\n")
        stop.check()
        if process.returncode != 0:
            cause = re.search(r"Error: (.*)", said)
            raise ProgramError(
                f"--provision: {step} failed"
                + (f": {_explained(cause[1].strip())}" if cause else "")
                + f" (see {self._folder.path / 'provision' / log.name})"
            )


@contextmanager
def module_of(folder: Folder) -> Iterator[Module]:
    """Its providers are large, and are kept only for this long."""
    with tempfile.TemporaryDirectory(prefix="llmsim-providers-") as scratch:
        yield Module(folder, scratch)


def _explained(cause: str) -> str:
    if cause.startswith("Backend initialization required"):
        return "the module must name no backend, since llmsim keeps the state"
    return cause


def _wait_or_interrupt(process: "subprocess.Popen[bytes]", stop: Stop) -> None:
    """One SIGINT lets it finish what it has begun, and save the state."""
    end = time.monotonic() + _LONGEST_STEP_S
    while process.poll() is None and not stop.asked and time.monotonic() < end:
        time.sleep(0.05)
    if process.poll() is not None:
        return
    say("waiting for the module to stop")
    process.send_signal(signal.SIGINT)
    try:
        process.wait(_LONGEST_STOP_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _offer(plan: Plan, changes: dict[str, Any]) -> str:
    """What the user is asked to accept. A plan that breaks the contract is refused."""
    managed = [each for each in changes.get("resource_changes", []) if each["mode"] == "managed"]
    for each in managed:
        if each["change"]["actions"] != ["create"] or "importing" in each["change"]:
            raise InputError(
                f"--provision: the module would take over {each['address']}, which would then be "
                "destroyed; it may only create resources"
            )
    outputs = changes.get("output_changes", {})
    if (needed := _NEEDED_OUTPUT.get(plan.request.on)) and needed not in outputs:
        raise InputError(
            f"--provision: the module needs the output '{needed}' for {plan.request.on}"
        )
    price = outputs.get("usd_per_hour", {}).get("after")
    stated = type(price) in (int, float)
    priced = Plan(plan.request, price) if stated else plan
    return (
        f"the module will create {len(managed)} resources for {plan.gpus} x {plan.system}. "
        + cost_words(priced.likely_usd, priced.most_usd, "module's" if stated else "catalogue's")
    )


def _confirm(offer: str, yes: bool, stop: Stop) -> None:
    say(offer)
    if yes:
        return
    if sys.stdin is None or not sys.stdin.isatty():
        raise InputError("--provision: there is no terminal at which to ask; add --yes to accept")
    say("type yes to go on: ", end="")
    while not select.select([sys.stdin], [], [], 0.1)[0]:
        stop.check()
    if sys.stdin.readline().strip().lower() != "yes":
        raise InputError("--provision: not confirmed, so nothing was made")
    stop.check()
