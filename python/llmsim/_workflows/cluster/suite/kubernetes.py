"""Runs jobs through kubectl. They need NVIDIA's device plugin, and no operator."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from llmsim._base.errors import InputError
from llmsim._workflows.cluster.suite import manifests
from llmsim._workflows.cluster.suite.folder import Folder
from llmsim._workflows.cluster.suite.plan import Job
from llmsim._workflows.cluster.suite.programs import ProgramError, call, client_environment
from llmsim._workflows.cluster.suite.scheduler import Node, State

_EFA = "vpc.amazonaws.com/efa"
_HUGE_PAGES = "hugepages-2Mi"
_INDEX = "batch.kubernetes.io/job-completion-index"
_NEVER_STARTS = ("ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError")


class Kubernetes:
    """All the run's objects carry its id as a label."""

    suffix = ".json"
    patience_s = float(manifests.START_PATIENCE_S)
    where = "the cluster"

    def __init__(
        self,
        folder: Folder,
        image: str | None = None,
        patch: Path | None = None,
        kubeconfig: str | None = None,
    ) -> None:
        self._folder, self._image, self._patch = folder, image or "IMAGE", patch
        self._env = client_environment() | ({"KUBECONFIG": kubeconfig} if kubeconfig else {})
        self._ours = f"--selector={manifests.RUN_LABEL}={folder.saved.id}"
        self._network: dict[str, dict[str, str]] = {}
        self._uids: dict[str, str] = {}
        self._pods: dict[str, list[dict[str, Any]]] = {}
        self._has_key = False

    def connect(self) -> None:
        """A run stays with its context and namespace, whichever become the current ones."""
        saved = self._folder.saved
        if not saved.cluster:
            (found,) = self._json("config", "view", "--minify")["contexts"]
            saved.cluster = found["name"]
            saved.namespace = found["context"].get("namespace") or "default"

    def apply(self, text: str) -> None:
        """Create objects that are not the run's own, each in its own namespace."""
        call(["kubectl", "apply", "--filename=-"], self._env, text)

    def nodes(self) -> list[Node]:
        nodes = []
        for node in self._json("get", "nodes")["items"]:
            name, status = node["metadata"]["name"], node.get("status", {})
            free = status.get("allocatable", {})
            self._network[name] = _network_of(free)
            if manifests.GPU in free:
                nodes.append(Node(name, int(free[manifests.GPU]), _trouble_of(node)))
        return nodes

    def job_text(self, job: Job) -> str:
        run = self._folder.saved.id
        network = self._network.get(job.nodes[0], {}) if len(job.nodes) > 1 else {}
        made = manifests.batch_job(run, job, self._image, network)
        if self._patch is not None:
            made = _patched(made, self._patch, self._env)
        items = [manifests.service(run, job), made] if len(job.nodes) > 1 else [made]
        return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=2) + "\n"

    def start(self, job: Job, file: Path) -> None:
        if job.test.uses_mpi and not self._has_key:
            secret = manifests.key_secret(self._folder.saved.id, *self._new_key())
            self._kubectl("create", "--filename=-", given=json.dumps(secret))
            self._has_key = True
        uids = "--output=jsonpath={.metadata.uid} "
        made = self._kubectl("create", "--filename=-", uids, given=file.read_text())
        self._uids[job.name] = made.split()[-1]

    def states(self, jobs: Sequence[Job]) -> dict[str, State]:
        found = {}
        self._pods = {}
        for each in self._json("get", "jobs,pods", self._ours)["items"]:
            if each["kind"] == "Job":
                found[each["metadata"]["uid"]] = each.get("status", {})
            for owner in each["metadata"].get("ownerReferences", []):
                self._pods.setdefault(owner["uid"], []).append(each)
        return {
            job.name: _state_of(self._pods.get(uid, []), len(job.nodes))
            for job in jobs
            if (uid := self._uids[job.name]) in found and not _has_ended(found[uid])
        }

    def collect(self, job: Job) -> None:
        for pod in self._pods.get(self._uids.get(job.name, ""), []):
            metadata, status = pod["metadata"], pod["status"]
            if status.get("message"):
                self._folder.note(job.name, status["message"])
            if status.get("phase") == "Pending":
                continue
            try:
                text = self._kubectl("logs", metadata["name"], "--container=test")
                self._folder.write(
                    f"logs/{job.name}/{int(metadata['annotations'][_INDEX])}.log", text
                )
            except ProgramError as error:
                self._folder.note(job.name, str(error))

    def cancel(self) -> None:
        for kind in ("jobs", "services,secrets"):  # The jobs go even if the rest may not be listed.
            self._kubectl("delete", kind, self._ours, "--cascade=background", "--wait=false")
        self._has_key = False

    def _new_key(self) -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as scratch:
            key = Path(scratch, "key")
            call(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key], self._env)
            return key.read_text(), key.with_suffix(".pub").read_text()

    def _kubectl(self, *words: str, given: str = "") -> str:
        saved = self._folder.saved
        place = [f"--context={saved.cluster}", f"--namespace={saved.namespace}"]
        return call(["kubectl", *(place if saved.cluster else []), *words], self._env, given)

    def _json(self, *words: str) -> Any:
        return json.loads(self._kubectl(*words, "--output=json"))


def _network_of(free: dict[str, str]) -> dict[str, str]:
    """All of a node's EFA devices with their huge pages, or one share of each kind of RDMA."""
    offered = {name: amount for name, amount in free.items() if amount != "0"}
    if _EFA in offered:
        return {name: offered[name] for name in (_EFA, _HUGE_PAGES) if name in offered}
    return {name: "1" for name in offered if re.match(r"rdma/", name)}


def _trouble_of(node: dict[str, Any]) -> str:
    spec, conditions = node.get("spec", {}), node["status"].get("conditions", [])
    if not any(each["type"] == "Ready" and each["status"] == "True" for each in conditions):
        return "not ready"
    return "cordoned" if spec.get("unschedulable") else ""


def _has_ended(status: dict[str, Any]) -> bool:
    ends = ("Complete", "Failed", "FailureTarget")
    return any(c["type"] in ends and c["status"] == "True" for c in status.get("conditions", []))


def _state_of(pods: list[dict[str, Any]], count: int) -> State:
    for status in (pod["status"] for pod in pods if pod["status"].get("phase") == "Pending"):
        for container in status.get("containerStatuses", []):
            if reason := container["state"].get("waiting", {}).get("reason"):
                return State(reason, reason in _NEVER_STARTS)
        said = [each["message"] for each in status.get("conditions", []) if each.get("message")]
        return State(said[0] if said else "Pending")
    return State("its pods have not been made; see kubectl get events" if len(pods) < count else "")


def check_patch(patch: Path, job: Job) -> None:
    """Try it on one job, before a cluster is asked or made."""
    _patched(manifests.batch_job("llmsim", job, "IMAGE", {}), patch, client_environment())


def _patched(job: dict[str, Any], patch: Path, env: Mapping[str, str]) -> dict[str, Any]:
    """kubectl merges any keys, and removes those that have no value."""
    words = ["kubectl", "patch", "--local", "--filename=-", "--output=json"]
    try:
        text = call([*words, f"--patch-file={patch}"], env, json.dumps(job))
    except ProgramError as error:
        raise InputError(f"--pod-patch: '{patch}': {error}") from None
    made: dict[str, Any] = json.loads(text)
    match made:
        case {"spec": {"template": {"spec": {"containers": _}}}} if made.keys() <= {*job, "status"}:
            return made
    raise InputError(
        f"--pod-patch: '{patch}' must patch a Job, as in spec: {{template: {{spec: ...}}}}, and "
        "be indented with plain spaces"
    )
