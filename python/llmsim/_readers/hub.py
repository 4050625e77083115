"""Fetches the configs of a model on the Hugging Face Hub. Weights are never fetched."""

import importlib
import os
import re

from llmsim._base.errors import InputError, warn

_HUB_ID = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*", re.ASCII)
_FILE_SUFFIXES = {".json", ".yaml", ".yml", ".txt", ".toml", ".gguf", ".safetensors", ".bin"}
_NOT_CACHED = "LocalEntryNotFoundError"
_NOT_FOUND = 404
_NO_FILE = "EntryNotFoundError"
# By the name of the client's exception, subclasses first.
_CAUSES = {
    "GatedRepoError": "is gated; accept its terms on the Hub and set HF_TOKEN",
    "RepositoryNotFoundError": "is no file, and no repository that the Hub shows you; "
    "check the spelling, or set HF_TOKEN if it is private",
    _NOT_CACHED: "is not cached, and the Hub cannot be reached or refuses it; "
    "give the path of its config.json",
    _NO_FILE: "has no config.json on the Hub",
}


def is_hub_id(reference: str, folder: str = "") -> bool:
    """Whether this is `org/name`, and cannot be a path from `folder`, even a mistyped one."""
    if _HUB_ID.fullmatch(reference) is None:
        return False
    from pathlib import PurePath  # Slow to import, and a catalogue name does without it.

    return PurePath(reference).suffix.lower() not in _FILE_SUFFIXES and not os.path.lexists(
        PurePath(folder, reference.partition("/")[0])
    )


def fetch_config(hub_id: str, flag: str) -> str:
    """The path of a cached config.json, with hf_quant_config.json beside it if there is one."""
    try:
        hub = importlib.import_module("huggingface_hub")
    except ImportError:
        raise InputError(
            f"{flag}: '{hub_id}' is no file; to fetch it from the Hugging Face Hub, "
            "install the extra: pip install 'llmsim[hub]'"
        ) from None
    path = None
    try:
        path = hub.hf_hub_download(hub_id, "config.json")
        hub.hf_hub_download(hub_id, "hf_quant_config.json")
    except Exception as error:  # The client also lets through those of its HTTP library.
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if path is None or _NO_FILE not in kinds:
            raise InputError(f"{flag}: '{hub_id}' {_cause(error, kinds)}") from None
        # The client reports a mirror's plain 404 as if the Hub could not be reached.
        response = getattr(error.__cause__, "response", None)
        if _NOT_CACHED in kinds and getattr(response, "status_code", None) != _NOT_FOUND:
            warn(
                f"{hub_id}: could not ask the Hub for hf_quant_config.json; assuming there is none"
            )
    return str(path)


def _cause(error: Exception, kinds: set[str]) -> str:
    for kind, cause in _CAUSES.items():
        if kind in kinds:
            return cause
    first_line = str(error).strip().partition("\n")[0]
    return f"could not be fetched from the Hub: {first_line or type(error).__name__}"
