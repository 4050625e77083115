"""The commands, as the core's tables describe them."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from llmsim import _core
from llmsim._base.keywords import as_flag
from llmsim.cli.progress import progress_bar

FAMILIES = {"cluster": "Score a real cluster against a healthy one, and keep its history."}
"""By the first word that some commands share, what they do."""
TASKS = {
    "serve a model": ("explore", "frontier", "estimate", "replay", "sweep"),
    "train a model": ("train",),
    "size and price a fleet": ("plan", "fleet", "tco", "sensitivity"),
    "explain a difference or a claim": ("compare", "study", "report"),
    "look up a GPU or a model": ("hardware", "model"),
    "check against measurements": ("predict", "validate", "calibrate", "cluster"),
}
"""The first words of the commands, as `--help` groups them."""
_DETAILED = ("frontier", "estimate", "plan", "fleet", "train")
"""The commands whose reports have `Details`."""


class Flag(NamedTuple):
    """An option that the command line can give."""

    key: str
    metavar: str
    help: str
    heading: str
    required: bool
    given: str
    """`flag`, `several`, `repeated`, `toggle`, `place` or `places`."""

    @property
    def positional(self) -> bool:
        return self.given in ("place", "places")

    @property
    def spelling(self) -> str:
        return self.metavar if self.positional else as_flag(self.key)


class Command(NamedTuple):
    """A function of the library, whose result's fields are the keys of `--format json`."""

    name: str
    """Its one or two words."""
    summary: str
    examples: tuple[str, ...]
    flags: dict[str, Flag]
    shows_progress: bool

    @property
    def output_flags(self) -> tuple[str, ...]:
        """Those that only the program has."""
        if self.name == "explore":  # It has no result.
            return ()
        return ("--format", "--details") if self.name in _DETAILED else ("--format",)

    @property
    def function(self) -> Callable[..., Any]:
        *family, name = self.name.split()
        found: Callable[..., Any] = getattr(import_module(".".join(["llmsim", *family])), name)
        return found

    def run(self, keywords: Mapping[str, Any]) -> Any:
        """Call the function."""
        if not self.shows_progress:
            return self.function(**keywords)
        with progress_bar(self.name) as progress:
            return self.function(**keywords, progress=progress)

    def draw(self, result: Any, path: str) -> None:
        """Save the result's chart, as the function's keyword `plot` would."""
        with progress_bar("chart") as progress:
            result.plot(path, **({"progress": progress} if self.name == "study" else {}))


def load_commands(word: str = "") -> list[Command]:
    """The commands that start with `word`, or all if none does."""
    return [
        Command(
            each["name"],
            each["summary"],
            each["examples"],
            {
                option["key"]: Flag(*(option[key] for key in Flag._fields))
                for option in each["options"]
                if option["taker"] != "call"
            },
            any(option["key"] == "progress" for option in each["options"]),
        )
        for each in _described(word if word.isascii() else "") or _described("")
    ]


def catalogue() -> dict[str, list[str]]:
    """By shelf, the built-in names."""
    return {
        "models": _core.model_names(),
        "models that only train": _core.listed_model_names(),
        "systems": _core.system_names(),
        "engines": _core.engine_names(),
        "owners": _core.owner_names(),
        "scenarios": _core.scenario_names(),
        "studies": _core.study_names(),
    }


def _described(word: str) -> list[dict[str, Any]]:
    """Without the functions of Python alone, which have no examples."""
    return [each for each in _core.schema(word)["commands"] if each["examples"]]
