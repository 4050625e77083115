"""Hands a function's keywords to the core as text, which is how the core reads flags too."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from llmsim._base.errors import Infeasible, InfeasibleError, InputError
from llmsim._readers.hub import fetch_config, is_hub_id

PathLike: TypeAlias = str | os.PathLike[str]
"""A file's path or, for a specification, a catalogue name."""
Count: TypeAlias = int | str
"""A whole number, or text such as `"8k"`."""
Number: TypeAlias = float | str
Settings: TypeAlias = Mapping[str, object] | Iterable[str] | str
"""Changes to specifications: a mapping from path to value, or texts of the form PATH=VALUE."""
Keywords: TypeAlias = dict[str, str | list[str]]
"""As the core takes them."""

MODEL_KEYWORDS = ("model", "draft_model")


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


def encode_keywords(arguments: Mapping[str, object], *kept_back: str) -> Keywords:
    """The arguments that were given, less `set` and those that the core does not read.

    A model's Hub id becomes the path of its fetched config.
    """
    keywords = {
        key: _encode(value)
        for key, value in arguments.items()
        if value is not None and key not in ("set", "ignore_key", *kept_back)
    }
    for key in MODEL_KEYWORDS:
        reference = arguments.get(key)  # A Path object is never an id.
        if key in keywords and isinstance(reference, str) and is_hub_id(reference):
            keywords[key] = fetch_config(reference, as_flag(key))
    return keywords


def _encode(value: object) -> str | list[str]:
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


def with_ignored_keys(
    settings: Settings | None, keys: str | Iterable[str] | None
) -> Settings | None:
    """The settings, and the one that passes over these keys of a config."""
    if not keys:
        return settings
    listed = as_text([keys] if isinstance(keys, str) else list(keys))
    return (*map("=".join, encode_settings(settings)), f"model.ignore_keys={listed}")


def _split(setting: str) -> tuple[str, str]:
    path, _, value = (part.strip() for part in setting.partition("="))
    if not path or not value:
        raise InputError(
            f"--set: {setting!r} is not PATH=VALUE; write it as in gpu.hbm_bandwidth=9.6TB/s"
        )
    return path, value


def take_warnings(answer: dict[str, Any]) -> None:
    """Move an answer's warnings to Python's, pointing at whoever called the command."""
    for message in answer.pop("warnings"):
        warnings.warn(message, stacklevel=3)


def take_infeasible(answer: dict[str, Any], answered: bool) -> tuple[Infeasible, ...]:
    """The systems without an answer: a warning for each or, unless `answered`, an error."""
    infeasible = tuple(Infeasible(**each) for each in answer.pop("infeasible"))
    if not answered:
        raise InfeasibleError(*infeasible)
    for each in infeasible:
        warnings.warn(str(each), stacklevel=3)
    return infeasible
