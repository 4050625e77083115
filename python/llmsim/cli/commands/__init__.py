"""One module for each command or family of commands, named after its first word."""

from importlib import import_module

from llmsim.cli.command import Command

# In the order of `--help`.
_WORDS = (
    "frontier",
    "estimate",
    "train",
    "plan",
    "replay",
    "sweep",
    "tco",
    "sensitivity",
    "hardware",
    "model",
    "compare",
    "study",
    "report",
    "predict",
    "validate",
    "calibrate",
    "cluster",
)


def load_commands(word: str | None = None) -> list[Command]:
    """The commands that start with `word`, or all if none does. Only those are imported."""
    commands: list[Command] = []
    for name in [word] if word in _WORDS else _WORDS:
        module = import_module(f"{__name__}.{name}")
        commands += [module.COMMAND] if hasattr(module, "COMMAND") else module.COMMANDS
    return commands
