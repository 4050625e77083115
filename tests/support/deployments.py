"""Runs a deployment's scripts among stand-ins for engines, ssh and Slurm, and draws questions."""

import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

import llmsim

ENGINES = ("vllm", "sglang", "trtllm")

# One program under many names. It opens no socket: a server is "up" once it has left a file.
STAND_IN = r"""#!/bin/bash
name=${0##*/} node=${NODE:-127.0.0.1}
on() { exec env -i "PATH=$PATH" "RECORDS=$RECORDS" "NODE=$1" "${@:2}"; }
each() {
  local host
  for host in ${1//,/ }; do (on "${host%:*}" "${@:2}") & done
  wait
  exit
}
case $name in
  ssh) on "$4" sh -c "$5" ;;
  scontrol) printf '%s\n' $3; exit ;;
  srun)
    for ((;;)); do
      [[ $1 == --nodelist=* ]] && hosts=${1#*=}
      [[ $1 == --* ]] && shift || break
    done
    [[ $hosts == *,* ]] && each "$hosts" "$@"
    on "$hosts" "$@" ;;
  mpirun) each "$9" "${@:10}" ;;
  curl)
    address=${*: -1} && address=${address#http://}
    for ((i = 0; i < 100; i++)); do [[ -e $RECORDS/up-${address%%/*} ]] && exit; sleep 0.01; done
    exit 7 ;;
  python3) [[ $1 == -m ]] || exec PYTHON "$@" ;;
  trtllm-llmapi-launch) exec "$@" ;;
esac
{ printf '%s\0' "$node" "$name" "$@"; printf '\1'; env -0; } >"$RECORDS/call-$$"
while (($#)); do
  case $1 in
    --port) port=$2 ;;
    --extra_llm_api_options | --config) cp "$2" "$RECORDS/options-$$" && rm "$2" ;;
  esac
  shift
done
[[ $name != trtllm-serve || -n $port ]] || port=8000
[[ -n $port ]] || exit 0
[[ -e $RECORDS/crash ]] && echo "out of memory" && exit 1
gpus=$CUDA_VISIBLE_DEVICES$HIP_VISIBLE_DEVICES$HABANA_VISIBLE_MODULES$TPU_VISIBLE_CHIPS
for gpu in ${gpus//,/ }; do echo "$node $gpu" >>"$RECORDS/gpus"; done
: >"$RECORDS/up-$node:$port"
exec sleep 300
"""
PROGRAMS = (
    "ssh scontrol srun mpirun curl python3 kubectl vllm vllm-router sglang sgl-router "
    "trtllm-serve trtllm-llmapi-launch"
)
# A worker's later nodes may start after its first has answered.
ONCE_ALL_RUN = 'until [ "$(wc -l <"$RECORDS/gpus")" -ge "$1" ]; do sleep 0.01; done; "$2"'


class Call(NamedTuple):
    """What a stand-in was run with."""

    pid: int
    node: str
    words: list[str]
    env: dict[str, str]
    options: dict | None
    """The YAML file that it was given."""

    def value(self, flag):
        return self.words[self.words.index(flag) + 1] if flag in self.words else None

    @property
    def gpus(self):
        names = (key for key in self.env if "_VISIBLE_" in key)
        return [(self.node, int(gpu)) for key in names for gpu in self.env[key].split(",")]


class Run(NamedTuple):
    status: int
    errors: str
    calls: list[Call]

    @property
    def workers(self):
        return [call for call in self.calls if call.gpus]

    @property
    def gpus(self):
        return [gpu for call in self.calls for gpu in call.gpus]

    def only(self, word):
        (call,) = (call for call in self.calls if word in call.words[:3])
        return call


def nodes_of(folder):
    (script,) = Path(folder).glob("serve.*")
    return int(re.search(r"^nodes=(\d+)$", script.read_text(), re.MULTILINE)[1])


def run_files(folder, gpus=0, crash=False, **variables):
    """Starts the deployment in a folder, on hosts n0, n1 and so on, and then its benchmark."""
    folder = Path(folder).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        records, programs = Path(scratch), Path(scratch, "bin")
        programs.mkdir()
        (programs / "stand-in").write_text(STAND_IN.replace("PYTHON", sys.executable))
        (programs / "stand-in").chmod(0o755)
        for name in PROGRAMS.split():
            (programs / name).symlink_to("stand-in")
        (records / "gpus").touch()
        if crash:
            (records / "crash").touch()
        env = {"PATH": f"{programs}:{os.defpath}", "RECORDS": scratch}
        words = [folder / "apply.sh"]
        if not words[0].exists():
            hosts = " ".join(f"n{number}" for number in range(nodes_of(folder)))
            env |= {"SLURM_JOB_NODELIST": hosts} | ({"HOSTS": hosts} if " " in hosts else {})
            then = ["sh", "-c", ONCE_ALL_RUN, "sh", str(gpus), folder / "benchmark.sh"]
            words = [*folder.glob("serve.*"), *then]
        done = subprocess.run(
            words, cwd=folder, env=env | variables, capture_output=True, text=True, timeout=200
        )
        return Run(done.returncode, done.stderr, list(map(_call, sorted(records.glob("call-*")))))


def _call(path):
    words, _, env = path.read_bytes().decode().partition("\0\1")
    node, *words = words.split("\0")
    options = path.with_name(path.name.replace("call", "options"))
    return Call(
        int(path.name.removeprefix("call-")),
        node,
        words,
        dict(pair.split("=", 1) for pair in env.split("\0") if pair),
        yaml.safe_load(options.read_text()) if options.exists() else None,
    )


def components(folder):
    """By name, those of a manifest, each with its container's keys."""
    manifest = yaml.safe_load(Path(folder, "deployment.yaml").read_text())
    return {
        each["name"]: each | each["podTemplate"]["spec"]["containers"][0]
        for each in manifest["spec"]["components"]
    }


def manifest_gpus(folder):
    return sum(
        each["replicas"]
        * each.get("multinode", {"nodeCount": 1})["nodeCount"]
        * int(each["resources"]["limits"]["nvidia.com/gpu"])
        for each in components(folder).values()
        if each["type"] != "frontend"
    )


def gpus_of(point):
    return getattr(point, "gpus_used", point.gpus)


def on_nvidia(system):
    return not system.startswith(("mi", "gaudi", "tpu"))


def seeded_answers(seed, count, models=None, most_gpus=72):
    """Frontiers and plans under each engine in turn, each with its question and its points."""
    dice = random.Random(seed)
    models = models or llmsim.model_names()
    while count > 0:
        engine, model = ENGINES[count % 3], dice.choice(models)
        question = {
            "model": model,
            "system": dice.choice(llmsim.system_names()),
            "engine": engine,
            "isl": dice.choice([200, 1000, 3000]),
            "osl": dice.choice([1, 100, 100, 1000, 1000]),
            "gpus": dice.choice([most_gpus // 4, most_gpus]),
            "weights": dice.choice([None, None, "fp8", "nvfp4"]),
            "kv_cache": dice.choice([None, "fp8"]),
            "prefix_hit_rate": dice.choice([None, None, 0.5]),
            "mode": dice.choice([None, None, "disaggregated"]),
        }
        if dice.random() < 0.25:
            drafter = None if model.startswith(("deepseek", "glm")) else "llama-3.2-1b"
            question |= {"draft_tokens": 2, "acceptance_rate": 0.7, "draft_model": drafter}
        try:
            if count % 2:
                answer = llmsim.frontier(**question)
            else:
                question["requests_per_s"] = dice.choice([0.1, 1, 2]) * most_gpus
                answer = llmsim.plan(**question)
        except (llmsim.InfeasibleError, llmsim.InputError):
            continue
        count -= 1
        yield question, answer, answer.points if count % 2 == 0 else answer.fleets
