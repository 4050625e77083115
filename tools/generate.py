"""Renders the core's tables of options and of fields as typed Python and as the reference page.

With --check it writes nothing, and fails if a file is out of date.
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from header_comments import Comments

from llmsim import _core

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "python" / "llmsim"


def described(name: str, record: dict[str, Any], comments: Comments) -> dict[str, Any]:
    """A record, with the comments of its struct and of its members."""
    fields = [
        each | {"help": each["help"] or comments.of_member(each["member"])}
        for each in record["fields"]
    ]
    help = comments.of_struct(record["source"])
    return record | {
        "name": name,
        "module": Path(record["file"]).stem,
        "help": help,
        "fields": fields,
    }


def python_signature(command: dict[str, Any]) -> dict[str, Any]:
    """A command, with its options as Python's parameters."""
    options = {option["key"]: option for option in command["options"]}
    by_place = [options[key] for key in command["by_place"]]
    named = [o for o in options.values() if o not in by_place and o["taker"] != "grid"]
    return command | {
        "by_place": by_place,
        "named": named,
        "has_grid": len(by_place + named) < len(options),
        "has_scenario": "scenario" in options,
    }


def core_functions() -> Iterator[str]:
    """The signatures that pybind11 wrote."""
    for name, function in sorted(vars(_core).items()):
        if type(function).__name__ == "builtin_function_or_method" and name[0] != "_":
            line = function.__doc__.partition("\n")[0]
            line = re.sub(r"collections\.abc\.|llmsim\._core\.", "", line)
            line = re.sub(r"typing.Supports(\w+)[ |.\w]*", lambda kind: kind[1].lower(), line)
            yield re.sub(r" ?= [^,]*?(?=, |\) ->)", " = ...", line)


def wrapped(text: str, indent: int, hanging: int = 0) -> str:
    """Lines that fit a docstring, less the first one's indent."""
    return textwrap.fill(
        text, 94, initial_indent=" " * indent, subsequent_indent=" " * (indent + hanging)
    ).lstrip()


def rendered() -> dict[Path, str]:
    """Each generated file's text."""
    schema, comments = _core.schema(), Comments(ROOT)
    records = [described(name, each, comments) for name, each in schema["records"].items()]
    commands = [python_signature(command) for command in schema["commands"]]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "tools" / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["wrapped"] = wrapped

    def render(name: str, **more: object) -> str:
        return templates.get_template(f"{name}.jinja").render(
            records=records, commands=commands, **more
        )

    files = {
        PACKAGE / "_schema" / f"{module}.py": render("records.py", module=module)
        for module in {record["module"] for record in records}
    }
    files[PACKAGE / "_schema" / "keywords.py"] = render("keywords.py")
    (work,) = (
        each["type"] for each in schema["records"]["Operator"]["fields"] if each["key"] == "work"
    )
    files[PACKAGE / "_schema" / "cost_graph.py"] = render(
        "cost_graph.py", comments=comments.by_name, work=work
    )
    files[PACKAGE / "_core.pyi"] = render("_core.pyi", functions=list(core_functions()))
    files = {path: tidied(path, text) for path, text in files.items()}
    return files | {ROOT / "docs" / "cli.md": render("cli.md")}


def tidied(path: Path, text: str) -> str:
    """Formatted, and without the imports that it does not use."""
    for job in (["check", "--select=I,F401", "--fix-only"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *job, "--quiet", f"--stdin-filename={path}", "-"]
        text = subprocess.check_output(ruff, input=text, text=True, cwd=ROOT)
    return text


def main() -> int:
    stale = {p: text for p, text in rendered().items() if not p.exists() or p.read_text() != text}
    if "--check" in sys.argv:
        for path in stale:
            print(f"{path.relative_to(ROOT)} is out of date; run ./dev generate")
        return 1 if stale else 0
    for path, text in stale.items():
        path.write_text(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
