"""A command's question: its keywords, laid over a scenario file and saved as one."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from llmsim import _core
from llmsim._base.errors import InputError
from llmsim._base.keywords import (
    MODEL_KEYWORDS,
    Keywords,
    as_flag,
    encode_keywords,
    encode_settings,
)
from llmsim._base.ledger import check_outputs
from llmsim._readers.hub import fetch_config, is_hub_id

if TYPE_CHECKING:
    from pathlib import Path

_SERVING = ("model", "system", "isl", "osl")
NEEDS = {
    **dict.fromkeys(("frontier", "estimate", "plan", "sensitivity"), _SERVING),
    "train": ("model", "system", "gpus", "seq_len", "global_batch"),
    "replay": ("model", "system"),
    "tco": ("system",),
    "hardware": (),
    "model": ("model",),
}
"""By command, the keywords that the caller or the scenario must give."""

_SAVE = "--save-scenario"
_NO_PART_OF_A_QUESTION = ("scenario", "threads", "launch")


@dataclass(frozen=True)
class Question:
    """What a command was asked."""

    given: Keywords
    """With `given_settings`, for the core, which reads the file again to name it in errors."""
    given_settings: list[tuple[str, str]]
    keywords: Keywords
    """With `settings`, all that holds once the caller's are laid over the file's."""
    settings: list[tuple[str, str]]
    hub_ids: Mapping[str, str]
    """By keyword, those for which a fetched config stands."""
    destination: "Path | None"

    def save(self, pins: Mapping[str, object] | None = None, without: tuple[str, ...] = ()) -> None:
        """Write the scenario, if that was asked for, with some keywords added and some left out."""
        if self.destination is None:
            return
        from llmsim._base.files import write_file

        folder = self.destination.parent
        keywords = self.given | encode_keywords(pins or {})
        # The core writes each path from the file's folder, which leaves these as they were given.
        keywords |= {key: str(folder / name) for key, name in self.hub_ids.items()}
        unset = [(f"scenario.{key}", "null") for key in without if key in self.keywords]
        text = _core.scenario_text(keywords, self.given_settings + unset, str(folder))
        write_file(self.destination, text, _SAVE)
        for key in keywords:
            if key not in _NO_PART_OF_A_QUESTION and f"\n{key}:".encode() not in text:
                warnings.warn(
                    f"{_SAVE}: a scenario has no place for {as_flag(key)}; give that flag again",
                    stacklevel=3,
                )


def read_question(command: str, arguments: Mapping[str, Any], *kept_back: str) -> Question:
    """The question in a function's arguments, less those that the core does not read."""
    save = arguments.get("save_scenario")
    destination = None if save is None else _check_scenario_file(save)
    given = encode_keywords(arguments, "save_scenario", *kept_back)
    given_settings = encode_settings(arguments.get("set"))
    file = _core.scenario(given, given_settings)
    check_outputs()
    _check_complete(command, file["keywords"], given.get("scenario"))
    hub_ids = hub_ids_in(file)
    given |= {key: fetch_config(name, as_flag(key)) for key, name in hub_ids.items()}
    for key in MODEL_KEYWORDS:
        if isinstance(name := arguments.get(key), str) and is_hub_id(name):
            hub_ids[key] = name
    keywords = {key: text for key, text in (file["keywords"] | given).items() if key != "scenario"}
    return Question(given, given_settings, keywords, file["settings"], hub_ids, destination)


def hub_ids_in(file: Mapping[str, Any]) -> dict[str, str]:
    """By keyword, the Hub ids in an answer of `_core.scenario`, which took them for paths."""
    ids = {}
    for key in MODEL_KEYWORDS:
        path = str(file["keywords"].get(key, ""))
        for folder in file["folders"]:
            start = "" if folder in ("", ".") else folder.removesuffix("/") + "/"
            if path.startswith(start) and is_hub_id(name := path.removeprefix(start), folder):
                ids[key] = name
    return ids


def _check_scenario_file(destination: Any) -> "Path":
    from llmsim._base.files import check_destination

    path = check_destination(destination, _SAVE)
    if path.suffix.lower() == ".json" or (not path.suffix and len(path.parts) == 1):
        raise InputError(f"{_SAVE}: '{path}' would hold YAML; end its name in .yaml")
    return path


def _check_complete(command: str, keywords: Keywords, scenario: object) -> None:
    needs = NEEDS[command]
    if ("isl" in needs or command == "replay") and "seq_len" in keywords:
        raise InputError(f"--scenario: {scenario} is about training, which is for train")
    if "seq_len" in needs and "isl" in keywords:
        raise InputError(f"--scenario: {scenario} is about serving, which is not for train")
    missing = ", ".join(
        "MODEL" if command == "model" else as_flag(key) for key in needs if key not in keywords
    )
    if missing:
        source = "or a --scenario" if scenario is None else f"which {scenario} does not give"
        raise InputError(f"{command} needs {missing}, {source}")
