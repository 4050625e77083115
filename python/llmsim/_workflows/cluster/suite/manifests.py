"""The Kubernetes objects of a job: an indexed Job with a pod on each node, and its Service."""

import math
from collections.abc import Mapping
from typing import Any

from llmsim._workflows.cluster.suite.plan import Job

RUN_LABEL = "llmsim/run"
GPU = "nvidia.com/gpu"
START_PATIENCE_S = 1800  # The image is large.
_KEPT_S = 24 * 3600  # What a killed run leaves then goes by itself.

# Open MPI starts its ranks through ssh. The pods share one key, which is also each one's host key.
_ACROSS_PODS = """across_nodes() {{
  local peers=({peers}) peer status
  install -m 600 /etc/llmsim-ssh/key "$work/key"
  if ((NODE_RANK > 0)); then
    export -p >"$work/env"
    mkdir -p /run/sshd
    "$(command -v sshd)" -D -e -f /dev/null -p 2222 -h "$work/key" -o LogLevel=ERROR \\
      -o AuthorizedKeysFile=/etc/llmsim-ssh/key.pub -o StrictModes=no \\
      -o AuthenticationMethods=publickey \\
      -o "ForceCommand=cd $work && . ./env && eval \\"\\$SSH_ORIGINAL_COMMAND\\"" &
    until [[ -e $work/over ]]; do kill -0 $! || return; sleep 1; done
    return 0
  fi
  echo "llmsim $(</etc/llmsim-ssh/key.pub)" >"$work/known"
  printf '%s\\n' "Port 2222" "BatchMode yes" "ConnectTimeout 10" "IdentityFile $work/key" \\
    "HostKeyAlias llmsim" "UserKnownHostsFile $work/known" >"$work/ssh"
  for peer in "${{peers[@]}}"; do until ssh -F "$work/ssh" "$peer" true; do sleep 5; done; done
  printf '%s slots=1\\n' "$HEAD_ADDR" "${{peers[@]}}" >"$work/hosts"
  OMPI_MCA_plm_rsh_args="-F $work/ssh" OMPI_MCA_plm_rsh_no_tree_spawn=1 \\
    OMPI_MCA_orte_keep_fqdn_hostnames=1 mpirun --allow-run-as-root --bind-to none \\
    --hostfile "$work/hosts" -n {count} "$@"
  status=$?
  for peer in "${{peers[@]}}"; do ssh -F "$work/ssh" "$peer" touch over; done
  return $status
}}
"""


def key_secret(run: str, private: str, public: str) -> dict[str, Any]:
    """The pods' key, which is never written to the run's folder."""
    metadata = {"name": f"{run}-ssh", "labels": {RUN_LABEL: run}}
    keys = {"key": private, "key.pub": public}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": keys}


def service(run: str, job: Job) -> dict[str, Any]:
    """Gives each pod a name by which the others find it."""
    name = f"{run}-{job.name}"
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": name, "labels": {RUN_LABEL: run}},
        "spec": {
            "clusterIP": "None",
            "publishNotReadyAddresses": True,
            "selector": {"job-name": name},
        },
    }


def batch_job(run: str, job: Job, image: str, network: Mapping[str, str]) -> dict[str, Any]:
    """`network` has the resources that each pod takes besides its GPUs."""
    name, labels = f"{run}-{job.name}", {RUN_LABEL: run}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "completionMode": "Indexed",
            "completions": len(job.nodes),
            "parallelism": len(job.nodes),
            "backoffLimit": 0,
            "activeDeadlineSeconds": math.ceil(job.test.limit_s) + START_PATIENCE_S,
            "ttlSecondsAfterFinished": _KEPT_S,
            "template": {"metadata": {"labels": labels}, "spec": _pod(run, job, image, network)},
        },
    }


def _pod(run: str, job: Job, image: str, network: Mapping[str, str]) -> dict[str, Any]:
    name = f"{run}-{job.name}"
    volumes: dict[str, dict[str, Any]] = {
        "/dev/shm": {"name": "shm", "emptyDir": {"medium": "Memory"}}
    }
    if job.test.uses_mpi:
        volumes["/etc/llmsim-ssh"] = {"name": "ssh", "secret": {"secretName": f"{run}-ssh"}}
    container = {
        "name": "test",
        "image": image,
        # Kubernetes takes `$$` for `$`, and would otherwise expand `$(NAME)`.
        "command": ["bash", "-c", _script(name, job).replace("$", "$$")],
        "env": [{"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}],
        "resources": {
            "limits": {GPU: str(job.test.gpus_per_node), **network},
            "requests": {"cpu": "1"},
        },
        "volumeMounts": [{"name": each["name"], "mountPath": at} for at, each in volumes.items()],
    }
    if network:  # RDMA pins memory.
        container["securityContext"] = {"capabilities": {"add": ["IPC_LOCK"]}}
    terms = [
        {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
        for node in job.nodes
    ]
    apart = {
        "labelSelector": {"matchLabels": {"job-name": name}},
        "topologyKey": "kubernetes.io/hostname",
    }
    required = "requiredDuringSchedulingIgnoredDuringExecution"
    return {
        "restartPolicy": "Never",
        "activeDeadlineSeconds": math.ceil(job.test.limit_s),  # Unlike the Job's, it keeps the log.
        "subdomain": name,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "tolerations": [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}],
        "affinity": {
            "nodeAffinity": {required: {"nodeSelectorTerms": terms}},
            "podAntiAffinity": {required: [apart]},
        },
        "containers": [container],
        "volumes": list(volumes.values()),
    }


def _script(name: str, job: Job) -> str:
    count = len(job.nodes)
    names = f"NODE_RANK=$JOB_COMPLETION_INDEX HEAD_ADDR={name}-0.{name}\n"
    if count > 1:  # A name is known only once its pod runs.
        names += 'until getent hosts "$HEAD_ADDR" >/dev/null; do sleep 2; done\n'
    if job.test.uses_mpi:
        names += _ACROSS_PODS.format(peers=f"{name}-{{1..{count - 1}}}.{name}", count=count)
    return names + job.test.script
