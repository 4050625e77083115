"""The interface that was released is still there: Python names, flags and JSON keys.

tests/stored/interface.txt lists it, a line for each function, class and command. A release may add
to that list, and never removes from it. To add what is new, run this file as a script.
"""

import ast
import dataclasses
import inspect
import io
import json
import pickle
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path

import pytest

import llmsim
from llmsim.cli import main
from llmsim.cli.command import load_commands

STORED = Path(__file__).resolve().parents[1] / "stored"
LIST = STORED / "interface.txt"

SERVING = "--model llama-3.1-8b --system h200-sxm --isl 512 --osl 64"
POOLS = "--prefill-tp 1 --concurrency 8"
LIMITS = "--gpus 1 --max-ttft 1s"
V1 = shlex.quote(str(STORED / "v1"))
# Each line asks for every optional part of its result.
RUNS = {
    "frontier": f"{SERVING} --model qwen3-32b --system a100-sxm-40gb {LIMITS}",
    "estimate": f"{SERVING} {POOLS} --launch vllm",
    "train": f"--scenario {V1}/training.yaml --scaling",
    "plan": f"--scenario {V1}/plan.yaml --have h200-sxm=8",
    "fleet": f"{V1}/fleet.yaml",
    "replay": f"{SERVING} --requests-per-s 5 --requests 50",
    "sweep": f"{SERVING} --command estimate --tp 1 2",
    "explore": None,  # It has no result.
    "tco": "--system h200-sxm",
    "sensitivity": f"{SERVING} --system h100-sxm --mode aggregated {LIMITS}",
    "hardware": "h200-sxm",
    "model": "llama-3.1-8b",
    "compare": f"{V1}/serving.yaml {V1}/serving-dearer.yaml --per dollar",
    "study": f"{V1}/study.yaml",
    "report": f"{V1}/study.yaml --output page.html",
    "predict": "cases.csv",
    "validate": "cases.csv",
    "calibrate": "cases.csv",
    "cluster expect": "--system h100-sxm",
    "cluster run": "--system h100-sxm --dry-run",
    "cluster score": f"{V1}/runs.yaml",
    "cluster record": f"{V1}/runs.yaml --db history.db",
    "cluster history": "--db history.db",
}
CASES = "case_id,system,dtype,m,n,k,measured_us\n" + "".join(
    f"m{m},h100-sxm,bf16,{m},8192,8192,{70 + m / 4}\n" for m in (1, 16, 256, 1024, 4096)
)
# The keys inside these follow from the answer, not from the interface.
OPEN_OBJECTS = ("choices", "settings", "shortfalls", "sources", "owned", "rented", "reserved")


def public_objects():
    for module in (llmsim, llmsim.cluster):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def methods(kind):
    return {
        name: value
        for name, value in inspect.getmembers(kind, inspect.isfunction)
        if name[0] != "_"
    }


def keywords(function):
    """Every keyword, and also `1:name` for one that may be given by its place."""
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    placed = [each.name for each in given if each.kind is each.POSITIONAL_OR_KEYWORD]
    named = {each.name for each in given if each.kind is not each.VAR_KEYWORD}
    return named | {f"{place}:{name}" for place, name in enumerate(placed, 1)}


def python_names():
    found = {}
    for name, value in public_objects():
        names = keywords(value) if inspect.isfunction(value) else set()
        if dataclasses.is_dataclass(value):
            names = {each.name for each in dataclasses.fields(value) if each.name[0] != "_"}
            found |= {
                f"python {name}.{key}": keywords(each) for key, each in methods(value).items()
            }
        found[f"python {name}"] = names
    return found


def printed(line):
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):  # --help exits.
        assert main(shlex.split(line)) == 0, line
    return text.getvalue()


def flags():
    return {
        f"flags {name}": set(
            re.findall(
                r"^  (--[\w-]+)", printed(f"{name} --help").partition("\nexamples:")[0], re.M
            )
        )
        for name in RUNS
    }


def add_keys(found, path, value):
    if isinstance(value, list):
        for item in value:
            add_keys(found, f"{path}[]", item)
    elif isinstance(value, dict) and not path.endswith(OPEN_OBJECTS):
        found.setdefault(path, set()).update(value)
        for key, item in value.items():
            add_keys(found, f"{path}.{key}", item)


def json_keys():
    found = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("cases.csv").write_text(CASES)
        for name, line in RUNS.items():
            if line is not None:
                add_keys(found, f"json {name}", json.loads(printed(f"{name} {line} --format json")))
    return found


def released():
    lines = (line.partition(" =") for line in LIST.read_text().splitlines())
    return {subject: set(shlex.split(names)) for subject, _, names in lines}


@pytest.mark.parametrize(
    ("kind", "find"), [("python", python_names), ("flags", flags), ("json", json_keys)]
)
def test_nothing_that_was_released_is_gone(kind, find):
    found = find()
    promised = {subject: names for subject, names in released().items() if subject.startswith(kind)}
    assert len(promised) >= len(RUNS)
    assert promised.keys() - found.keys() == set()
    assert {key: gone for key, names in promised.items() if (gone := names - found[key])} == {}


def test_every_command_is_run_here():
    assert [command.name for command in load_commands()] == list(RUNS)


def test_every_public_name_has_a_docstring():
    for name, value in public_objects():
        for each in [value, *(methods(value).values() if inspect.isclass(value) else ())]:
            # A dataclass without one gets its signature.
            own = re.sub(r"^\w+\(.*", "", each.__doc__ or "")
            assert own.strip(), name


def test_type_checkers_see_the_names_that_load_lazily():
    nodes = ast.walk(ast.parse(Path(llmsim.__file__ + "i").read_text()))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    starred = {}
    exec("from llmsim import *", starred)
    seen = {alias.name for node in imports for alias in node.names}
    assert seen == set(dir(llmsim)) == starred.keys() - {"__builtins__"}
    assert not hasattr(llmsim, "frontiers")


def test_import_loads_nothing_and_a_pickle_loads_what_it_needs():
    program = (
        "import llmsim, pickle, sys; print([name for name in sys.modules if 'llmsim.' in name]);"
        "print(type(pickle.load(sys.stdin.buffer)) is llmsim.Tco)"
    )
    sent = pickle.dumps(llmsim.tco("h200-sxm"))
    result = subprocess.run([sys.executable, "-c", program], input=sent, capture_output=True)
    assert result.stdout == b"[]\nTrue\n", result.stderr


if __name__ == "__main__":
    whole = released()
    for subject, names in (python_names() | flags() | json_keys()).items():
        whole.setdefault(subject, set()).update(names)
    lines = (f"{subject} = {shlex.join(sorted(whole[subject]))}" for subject in sorted(whole))
    LIST.write_text("".join(f"{line.rstrip()}\n" for line in lines))
