"""What `cluster run` is asked, and the jobs that the core makes of it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from llmsim._base.errors import InputError
from llmsim._base.keywords import Arguments, Keywords, as_flag, as_text
from llmsim._commands.asking import ask
from llmsim._commands.question import encode_keywords

SCHEDULERS = ("local", "slurm", "kubernetes")
COMPARED = ("gpu", "node", "pair")
"""The tests that run on every node, so that a slow one stands out."""
NODE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,252}")
_IMAGE = re.compile(r"[A-Za-z0-9/.][!-~]{0,999}")


class Test(NamedTuple):
    """As the core's `SuiteTest`."""

    name: str
    skipped: str
    command: str
    script: str
    gpus_per_node: int
    uses_mpi: bool
    likely_s: float
    limit_s: float


class Job(NamedTuple):
    """One run of a test, on some nodes."""

    name: str
    test: Test
    repeat: int
    wave: int
    nodes: tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """The flags, once they are checked."""

    keywords: Keywords
    settings: list[tuple[str, str]]
    on: str
    nodes: tuple[str, ...]
    image: str | None
    pod_patch: Path | None
    module: Path | None


class Plan:
    """The core's answer to a request."""

    def __init__(self, request: Request, usd_per_hour: float | None = None) -> None:
        price = {} if usd_per_hour is None else {"usd_per_hour": str(usd_per_hour)}
        suite: dict[str, Any] = ask("suite", request.keywords | price, request.settings).result
        self.request = request
        self.system: str = suite["system"]
        self.gpus: int = suite["gpus"]
        self.node_count: int = suite["nodes"]
        self.gpus_per_node: int = suite["gpus_per_node"]
        self.serving_engine: str = suite["serving_engine"]
        self.level = str(request.keywords.get("level", "quick")).strip().lower()
        self.likely_s: float = suite["likely_s"]
        self.likely_usd: float | None = suite["likely_usd"]
        self.most_usd: float | None = suite["most_usd"]
        self.tests = {each["name"]: Test(**each) for each in suite["tests"]}
        self._jobs: Sequence[dict[str, Any]] = suite["jobs"]
        if request.on == "local" and self.node_count > 1:
            raise InputError(
                f"--on local: {self.gpus} GPUs take {self.node_count} nodes; use --on slurm or "
                f"--on kubernetes, or --gpus {self.gpus_per_node}"
            )
        if request.nodes and len(request.nodes) != self.node_count:
            raise InputError(
                f"--nodes: {self.gpus} GPUs take {self.node_count}, and not {len(request.nodes)}; "
                "leave out --gpus"
            )

    def jobs(self, nodes: Sequence[str] = ()) -> list[Job]:
        """On these nodes, or on made-up ones. A job's name does not depend on them."""
        names = nodes or self.request.nodes or [f"node{n}" for n in range(self.node_count)]
        jobs = []
        for each in self._jobs:
            places = [f"n{number}" for number in each["nodes"] if each["test"] in COMPARED]
            name = "-".join([each["test"], str(each["repeat"]), *places])
            own = tuple(names[number] for number in each["nodes"])
            jobs.append(Job(name, self.tests[each["test"]], each["repeat"], each["wave"], own))
        return jobs

    def question(self) -> dict[str, Any]:
        """What must be the same for a run to resume, as JSON holds it."""
        request = self.request
        return {
            "system": self.system,
            "gpus": self.gpus,
            "level": self.level,
            "tests": list(self.tests),
            "set": ["=".join(setting) for setting in request.settings],
            "on": request.on,
            "nodes": list(request.nodes),
            "provision": str(request.module or ""),
        }


def read_request(arguments: Arguments) -> Request:
    """Raises InputError for flags that do not go together."""
    own, keywords = arguments.own, encode_keywords(arguments.core)
    if "system" not in keywords:
        raise InputError("cluster run needs --system; see llmsim cluster run --help")
    module = None if own["provision"] is None else _module(own["provision"])
    on = as_text(own["on"] or ("kubernetes" if module else "local")).strip().lower()
    if on not in SCHEDULERS:
        raise InputError(f"--on: {on!r:.60} is not allowed; allowed: {', '.join(SCHEDULERS)}")
    misplaced = {
        "nodes": on == "local" or module is not None,
        "image": on == "local",
        "pod_patch": on != "kubernetes",
    }
    for key in (key for key, wrong in misplaced.items() if wrong and own[key] is not None):
        where = "--provision" if key == "nodes" and module else f"--on {on}"
        raise InputError(f"{as_flag(key)}: means nothing with {where}; leave it out")
    image = None if own["image"] is None else as_text(own["image"])
    if image is not None and not _IMAGE.fullmatch(image):
        raise InputError("--image: write a reference without spaces, as in HOST/llmsim-suite:1")
    if on == "kubernetes" and image is None and not own["dry_run"]:
        raise InputError("--on kubernetes needs --image; build one from pipeline/Containerfile")
    patch = None if own["pod_patch"] is None else Path(own["pod_patch"])
    if patch is not None and not (patch.is_file() and os.access(patch, os.R_OK)):
        raise InputError(f"--pod-patch: '{patch}' is no file that can be read, once for each job")
    nodes = _nodes(own["nodes"])
    keywords |= {"node_count": str(len(nodes))} if nodes else {}
    return Request(keywords, arguments.settings(), on, nodes, image, patch, module)


def _module(given: "str | os.PathLike[str]") -> Path:
    folder = Path(given)
    patterns = ("*.tf", "*.tofu", "*.tf.json") if os.fspath(given) else ()
    if not any(any(folder.glob(pattern)) for pattern in patterns):
        raise InputError(
            f"--provision: '{given}' is no folder of .tf files; llmsim's source has pipeline/aws"
        )
    return folder.resolve()


def _nodes(given: Any) -> tuple[str, ...]:
    texts = [given] if isinstance(given, str) else given or []
    names = [name for text in texts for name in as_text(text).replace(",", " ").split()]
    for name in names:
        if not NODE_NAME.fullmatch(name):
            advice = "; for a range, write $(scontrol show hostnames ...)" if "[" in name else ""
            raise InputError(f"--nodes: {name!r:.60} is no node's name{advice}")
    if len(set(names)) < len(names):
        raise InputError("--nodes: a node is named twice")
    return tuple(names)
