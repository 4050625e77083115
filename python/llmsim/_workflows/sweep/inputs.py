"""The users' files on which a sweep's rows depend."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from llmsim._base.errors import InputError
from llmsim._readers.text import open_text
from llmsim._workflows.sweep.grid import Grid

_MOST_BYTES_SEARCHED = 1 << 20  # A larger file is a trace, which names no other.
_AROUND_A_VALUE = re.compile(r"""[\n,\[\]{}"']|:\s|\s#|(?<!\S)-\s""")


def input_digests(grid: Grid) -> dict[str, str]:
    """By path, a digest of each file that the grid names, and of each that those name in turn.

    Any value that is a file's path counts, whatever its key: one too many does no harm.
    """
    values = [grid.scenario, *(setting.partition("=")[2] for setting in grid.settings)]
    values += [value for axis in grid.axes.values() for value in axis]
    names = {name for value in values if value for name in (value, *_values_in(value))}
    waiting = [file for name in sorted(names) for file in _files_at(Path(name))]
    digests: dict[str, str] = {}
    seen = set()
    while waiting:
        path = waiting.pop()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        key = str(path)  # As it was named, so that the folder can be moved.
        try:
            digests[key] = digest_of(path)
            if path.stat().st_size <= _MOST_BYTES_SEARCHED:
                with open_text(path) as text:
                    named = _values_in(text.read())
                waiting += [
                    file for name in sorted(named) for file in _files_at(path.parent / name)
                ]
        except (OSError, UnicodeError, InputError):  # Its cells will say what is wrong with it.
            digests.setdefault(key, "unreadable")
    return digests


def digest_of(path: Path) -> str:
    """Of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _values_in(yaml: str) -> set[str]:
    return {value.strip() for value in _AROUND_A_VALUE.split(yaml)} - {""}


def _files_at(path: Path) -> Iterator[Path]:
    # Unlike Path's, these tests take text that is too long for a name.
    file = path / "config.json" if os.path.isdir(path) else path  # noqa: PTH112
    beside = [file.with_name("hf_quant_config.json")] if file.suffix.lower() == ".json" else []
    return filter(os.path.isfile, [file, *beside])
