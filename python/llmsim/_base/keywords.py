"""A function's arguments, and their spelling as text, which is how the core reads flags too."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

from llmsim._base.errors import InputError

if TYPE_CHECKING:
    import pandas

PathLike: TypeAlias = str | os.PathLike[str]
"""A file's path or, for a specification, a catalogue name."""
Count: TypeAlias = int | str
"""A whole number, or text such as `"8k"`."""
Number: TypeAlias = float | str
Settings: TypeAlias = Mapping[str, object] | Iterable[str] | str
"""Changes to specifications: a mapping from path to value, or texts of the form PATH=VALUE."""
Keywords: TypeAlias = dict[str, str | list[str]]
"""As the core takes them."""
Cases: TypeAlias = Union[PathLike, "pandas.DataFrame"]
"""A table, or the result file of a benchmark tool."""
Progress: TypeAlias = Callable[[float], object]


class Arguments(NamedTuple):
    """What a command was called with. None stands for a keyword that was left out."""

    command: str
    core: dict[str, Any]
    """Those that the core reads."""
    own: dict[str, Any]
    """Those that Python takes."""
    needs: list[str]
    """The keywords that the caller or a scenario must give."""

    def settings(self) -> list[tuple[str, str]]:
        """Those of `set`, and the one that passes over the keys of `ignore_key`."""
        pairs = encode_settings(self.own.get("set"))
        if keys := self.own.get("ignore_key"):
            pairs.append(
                ("model.ignore_keys", as_text([keys] if isinstance(keys, str) else [*keys]))
            )
        return pairs


def as_flag(keyword: str) -> str:
    """As in `--attention-dp`."""
    return f"--{keyword.replace('_', '-')}"


def as_text(value: object) -> str:
    """Spell a value as it would be written in a flag or a YAML file."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if value is None or isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, default=str)
    return str(value)


def encode(value: object) -> str | list[str]:
    """A keyword's value as the core takes it."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [as_text(item) for item in value]
    return as_text(value)


def encode_settings(settings: Settings | None) -> list[tuple[str, str]]:
    """Pairs of a path and YAML text, in order."""
    if settings is None:
        return []
    if isinstance(settings, Mapping):
        return [(str(path), as_text(value)) for path, value in settings.items()]
    if isinstance(settings, str) or not isinstance(settings, Iterable):
        return [_split(str(settings))]
    return [_split(str(setting)) for setting in settings]


def _split(setting: str) -> tuple[str, str]:
    path, _, value = (part.strip() for part in setting.partition("="))
    if not path or not value:
        raise InputError(
            f"--set: {setting!r} is not PATH=VALUE; write it as in gpu.hbm_bandwidth=9.6TB/s"
        )
    return path, value
