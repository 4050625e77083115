"""What a form or an address may ask. Nothing that passes here can name a path.

A field is an option's key, or the path of a setting, with its text.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias
from urllib.parse import urlencode

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import as_flag, encode_settings

Fields: TypeAlias = Mapping[str, str]

LONGEST_TEXT = 300
_SHELVES = {
    "MODEL": _core.model_names,
    "SYSTEM": _core.system_names,
    "ENGINE": _core.engine_names,
    "OWNER": _core.owner_names,
}
_FROM_PYTHON = ("set", "ignore_key")
_SETTING = re.compile(r"(gpu|system|costs|model|engine)(\.[a-z0-9_*-]+)+")
_REFERENCES = ("gpu", "costs", "engine", "owner", "extends")
_VALUE = re.compile(r"-?\d[\d.]*(e[+-]?\d+)? ?[a-z%]*(/s)?|[a-z][\w-]*", re.ASCII | re.IGNORECASE)


class Option(NamedTuple):
    """A row of the table of options, as a form needs it."""

    key: str
    metavar: str
    help: str
    heading: str
    several: bool
    choices: Sequence[str]
    """If there are any, nothing else is allowed."""


@cache
def frontier_options() -> dict[str, Option]:
    """By key, those that shape the answer, but for any that only a path can give."""
    options = {}
    for row in _core.schema("frontier")["commands"][0]["options"]:
        key, metavar = row["key"], row["metavar"]
        names = _SHELVES[metavar]() if metavar in _SHELVES else []
        asks = (row["taker"] == "core" and key != "threads") or key in _FROM_PYTHON
        if asks and (names or "PathLike" not in row["type"]):
            choices = metavar.split("|") if "|" in metavar else names
            several = row["given"] != "flag"
            words = row["help"].replace(" or a path", "")
            options[key] = Option(key, metavar, words, row["heading"], several, choices)
    return options


def items(text: str) -> list[str]:
    """The values of a field that takes several."""
    return [item for each in text.split(",") if (item := each.strip())]


def query(fields: Fields) -> str:
    """The part of an address that restores them."""
    return "?" + urlencode(dict(fields), safe=",:/") if fields else ""


def check_text(name: str, text: str) -> str:
    """The text, if it is one short line."""
    if len(text) > LONGEST_TEXT or not text.isprintable():
        raise InputError(f"{name}: must be one line of at most {LONGEST_TEXT} characters")
    return text


def check_option(option: Option, text: str) -> list[str]:
    """The values in a field."""
    flag = as_flag(option.key)
    values = items(check_text(flag, text)) if option.several else [check_text(flag, text)]
    for value in values:
        if option.choices and value not in option.choices:
            raise InputError(f"{flag}: {value!r:.60} is not in the list; the page reads no files")
    return values


def check_value(path: str, value: str) -> str:
    """A setting, as `--set` takes it."""
    if not _VALUE.fullmatch(check_text(f"--set {path}", value)):
        raise InputError(
            f"--set {path}: must be a word, or a number and its unit, not {value!r:.60}"
        )
    return f"{path}={value}"


def check_setting(setting: str) -> str:
    """One whose path, too, is the user's."""
    ((path, value),) = encode_settings(setting)
    if not _SETTING.fullmatch(path) or path.rpartition(".")[2] in _REFERENCES:
        raise InputError(
            f"--set {path:.60}: the page changes only figures of a gpu, a system, its costs, "
            "a model or an engine, as in gpu.hbm_capacity=288GB"
        )
    return check_value(path, value)
