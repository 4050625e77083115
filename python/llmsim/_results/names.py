"""Finds the catalogue's name for a model or a GPU that a file names, if the match is sure."""

import re

from llmsim import _core

# Endings of a checkpoint's name that leave its shape as it is: tunings, versions, release dates,
# and Llama 4's count of parameters and experts.
_SAME_SHAPE = re.compile(r"-(instruct|it|chat|hf|base|thinking|v0\.1|\d{4}|17b-(16|128)e)$")
_QUANTISED = re.compile(r"-(fp8|fp8-dynamic|fp8-block|nvfp4|fp4|awq|awq-int4|gptq-int4)$")
_WEIGHTS = {"fp8": "fp8", "fp8-dynamic": "fp8", "fp8-block": "fp8-block", "nvfp4": "nvfp4"}
_WEIGHTS |= dict.fromkeys(["awq", "awq-int4", "gptq-int4"], "int4") | {"fp4": "nvfp4"}

# Words of the driver's name for a GPU. PCIe and NVL cards and MIG slices share them, but not the
# clocks, memory or links.
_SYSTEMS = {
    "A100 40GB": "a100-sxm-40gb",
    "A100 80GB": "a100-sxm",
    "H100": "h100-sxm",
    "H200": "h200-sxm",
    "B200": "b200-sxm",
    "B300": "b300-sxm",
    "GB200": "gb200-nvl72",
    "GB300": "gb300-nvl72",
    "MI300X": "mi300x",
    "MI325X": "mi325x",
    "MI355X": "mi355x",
}
_OTHER_CARDS = {"PCIE", "NVL", "MIG"}


def model_keywords(checkpoint: str) -> dict[str, str]:
    """`model`, and `weights` if the name states them; empty for a model not in the catalogue."""
    name = checkpoint.lower().rstrip("/").rpartition("/")[2].removeprefix("meta-")
    catalogue = _core.model_names()
    keywords = {}
    while name not in catalogue:
        ending = _SAME_SHAPE.search(name) or _QUANTISED.search(name)
        if ending is None:
            return {}
        if ending[1] in _WEIGHTS:
            keywords["weights"] = _WEIGHTS[ending[1]]
        name = name[: ending.start()]
    return {"model": name} | keywords


def system_of(gpu: str) -> str | None:
    """The system built from the GPU that the driver calls `gpu`."""
    words = set(re.split(r"[\s-]+", gpu.upper()))
    if words & _OTHER_CARDS:
        return None
    return next((name for marks, name in _SYSTEMS.items() if words >= set(marks.split())), None)
