"""Models that were uploaded. They stay in memory, under keys that an address can hold."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from llmsim._base.errors import InputError

MOST_BYTES = 8 << 20
SUFFIXES = (".json", ".yaml", ".yml")
MARK = "upload:"
_QUANTISATION = "hf_quant_config.json"
_MOST_KEPT = 16
_LONGEST_NAME = 200  # In bytes.


class Upload(NamedTuple):
    """A model's file, and perhaps the file of its formats."""

    name: str
    files: Mapping[str, bytes]


class Uploads:
    """The latest few."""

    def __init__(self) -> None:
        self._kept: dict[str, Upload] = {}

    def add(self, files: Mapping[str, bytes]) -> str:
        """Keep one, and give its key. The same files get the same key on any server."""
        models = [name for name in files if name != _QUANTISATION]
        if len(models) != 1:
            raise InputError(f"upload one model's file, with its {_QUANTISATION} if it has one")
        name = models[0]
        plain = name.isprintable() and "/" not in name and len(name.encode()) <= _LONGEST_NAME
        if not (plain and name.lower().endswith(SUFFIXES)):
            raise InputError(f"upload: {name!r:.60} must be a name that ends in .json or .yaml")
        if sum(map(len, files.values())) > MOST_BYTES:
            raise InputError(too_large(name))
        key = MARK + hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:12]
        older = [each for each in self._kept.items() if each[0] != key][1 - _MOST_KEPT :]
        self._kept = dict([*older, (key, Upload(name, files))])
        return key

    def get(self, key: str) -> Upload | None:
        """None if it was never uploaded here, or long ago."""
        return self._kept.get(key)


def too_large(name: str) -> str:
    """Why a file is refused."""
    return f"upload: {name!r:.60} is larger than the limit of {MOST_BYTES >> 20} MiB"
