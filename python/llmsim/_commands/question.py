"""A command's question: its keywords, laid over a scenario file and saved as one."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from llmsim import _core
from llmsim._base.errors import InputError, warn
from llmsim._base.keywords import Arguments, Keywords, Progress, as_flag, encode
from llmsim._base.ledger import check_outputs
from llmsim._commands.asking import Reply, ask
from llmsim._readers.hub import fetch_config, is_hub_id
from llmsim._schema.question import ScenarioFile

if TYPE_CHECKING:
    from pathlib import Path

_MODEL_KEYWORDS = ("model", "draft_model")
_SAVE = "--save-scenario"
_NO_PART_OF_A_QUESTION = ("scenario", "threads", "launch", "per")


class Question(NamedTuple):
    """What a command was asked."""

    command: str
    given: Keywords
    """With `given_settings`, for the core, which reads the file again to name it in errors."""
    given_settings: list[tuple[str, str]]
    keywords: Keywords
    """With `settings`, all that holds once the caller's are laid over the file's."""
    settings: list[tuple[str, str]]
    hub_ids: Mapping[str, str]
    """By keyword, those for which a fetched config stands."""
    destination: "Path | None"

    def ask(self, progress: Progress | None = None, **inputs: Any) -> Reply:
        """The core's answer."""
        return ask(self.command, self.given, self.given_settings, progress, **inputs)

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
                warn(f"{_SAVE}: a scenario has no place for {as_flag(key)}; give that flag again")


def encode_keywords(values: Mapping[str, object]) -> Keywords:
    """Those that were given, as text. A model's Hub id becomes the path of its fetched config."""
    keywords = {key: encode(value) for key, value in values.items() if value is not None}
    return keywords | {key: fetch_config(name, as_flag(key)) for key, name in _ids(values).items()}


def _ids(values: Mapping[str, object]) -> dict[str, str]:
    named = ((key, values.get(key)) for key in _MODEL_KEYWORDS)  # A Path object is never an id.
    return {key: name for key, name in named if isinstance(name, str) and is_hub_id(name)}


def read_scenario(keywords: Keywords, settings: Sequence[tuple[str, str]]) -> ScenarioFile:
    """The keywords and settings, laid over the scenario that they name, if any."""
    file: ScenarioFile = ask("scenario", keywords, settings).result
    return file


def read_question(arguments: Arguments) -> Question:
    """The question in a command's arguments."""
    save = arguments.own["save_scenario"]
    destination = None if save is None else _check_scenario_file(save)
    given, given_settings = encode_keywords(arguments.core), arguments.settings()
    file = read_scenario(given, given_settings)
    check_outputs()
    _check_complete(arguments, file.keywords)
    hub_ids = hub_ids_in(file)
    given |= {key: fetch_config(name, as_flag(key)) for key, name in hub_ids.items()}
    keywords = {key: text for key, text in (file.keywords | given).items() if key != "scenario"}
    settings = [(path, value) for path, _, value in (s.partition("=") for s in file.settings)]
    hub_ids |= _ids(arguments.core)
    return Question(
        arguments.command, given, given_settings, keywords, settings, hub_ids, destination
    )


def hub_ids_in(file: ScenarioFile) -> dict[str, str]:
    """By keyword, the Hub ids in a scenario, which the core took for paths."""
    ids = {}
    for key in _MODEL_KEYWORDS:
        path = str(file.keywords.get(key, ""))
        for folder in file.folders:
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


def _check_complete(arguments: Arguments, keywords: Keywords) -> None:
    command, scenario = arguments.command, arguments.core["scenario"]
    if "isl" in arguments.core and keywords.keys() & {"seq_len", "global_batch"}:
        raise InputError(f"--scenario: {scenario} is about training, which is for train")
    if "seq_len" in arguments.core and "isl" in keywords:
        raise InputError(f"--scenario: {scenario} is about serving, which is not for train")
    missing = ", ".join(
        "MODEL" if command == "model" else as_flag(key)
        for key in arguments.needs
        if key not in keywords
    )
    if missing:
        source = "or a --scenario" if scenario is None else f"which {scenario} does not give"
        raise InputError(f"{command} needs {missing}, {source}")
