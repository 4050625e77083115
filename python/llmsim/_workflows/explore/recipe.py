"""A call of a command, which the page makes and also shows, for a shell and for Python."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from llmsim._base.keywords import as_flag, as_text

_BY_PLACE = ("name",)


class Recipe(NamedTuple):
    """A command, its keywords, and the files that must first be written."""

    command: str
    keywords: Mapping[str, Any]
    written: Mapping[str, str]
    """By name, YAML of plain words and figures, which needs no quoting."""
    width: int = 76

    def shell(self) -> str:
        """For a POSIX shell."""
        files = (
            f"cat > {shlex.quote(name)} <<'END'\n{text}END\n" for name, text in self.written.items()
        )
        flags = [flag for key, value in self.keywords.items() for flag in _flags(key, value)]
        return "".join(files) + _wrapped([f"llmsim {self.command}", *flags], " \\\n  ", self.width)

    def python(self) -> str:
        """A program that prints the same report."""
        files = [
            f'Path({name!r}).write_text("""\\\n{text}""")\n' for name, text in self.written.items()
        ]
        imports = "from pathlib import Path\n\n" * bool(files) + "import llmsim\n\n"
        given = [f"{key}={_literal(value)!r}," for key, value in self.keywords.items()]
        body = _wrapped(given, "\n    ", self.width)
        call = f"answer = llmsim.{self.command}(\n    {body}\n)\nprint(answer.to_text())"
        return imports + "".join(files) + call


def _flags(key: str, value: Any) -> Iterator[str]:
    values = [as_text(each) for each in (value if isinstance(value, list) else [value])]
    if key in _BY_PLACE:
        yield shlex.join(values)
    elif any(each.startswith("-") for each in values):
        yield from (shlex.quote(f"{as_flag(key)}={each}") for each in values)
    elif key == "set":
        yield from (shlex.join(["--set", each]) for each in values)
    else:
        yield shlex.join([as_flag(key), *values])


def _literal(value: Any) -> Any:
    return int(value) if isinstance(value, str) and re.fullmatch(r"0|[1-9][0-9]*", value) else value


def _wrapped(words: list[str], line_break: str, width: int) -> str:
    """Lines that break only between the words."""
    lines = words[:1]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return line_break.join(lines)
