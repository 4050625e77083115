"""Turns the command line into a command and its keywords."""

import argparse
import inspect
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import llmsim
from llmsim._base.errors import InputError
from llmsim._base.keywords import as_flag
from llmsim._commands.question import NEEDS
from llmsim.cli.command import Command, Family
from llmsim.cli.flags import OUTPUT, SHARED_FLAGS, Flag
from llmsim.cli.output import FORMATS

_HELP_WIDTH = 100
_PURPOSE = "Predicts how fast, and at what cost, a language model runs on a GPU system."


class _Parser(argparse.ArgumentParser):
    """Refuses in one line, and ends its help with examples and the catalogue."""

    def __init__(self, prog: str, usage: str, description: str, examples: Iterable[str]) -> None:
        super().__init__(
            prog,
            usage,
            description,
            epilog="examples:\n" + "\n".join(f"  {example}" for example in examples),
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(
                prog, max_help_position=34, width=_HELP_WIDTH
            ),
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.removeprefix('argument ')}; see {self.prog} --help")

    def format_help(self) -> str:
        return f"{super().format_help()}\n{_catalogue()}"


def parse(commands: Sequence[Command], argv: Sequence[str]) -> tuple[Command, dict[str, Any]]:
    """The command that `argv` names, and its keywords as text, with `format` among them."""
    command, arguments = _find(commands, argv)
    flags = _flags_of(command)
    required = _required_keywords(command)
    parser = _command_parser(command, flags, required)

    namespace, unknown = parser.parse_known_args(arguments)
    keywords = vars(namespace)
    for key, flag in flags.items():
        # argparse stops at the first run of files, and leaves those that come after a flag.
        if flag.positional and flag.several and not any(word.startswith("-") for word in unknown):
            keywords[key], unknown = [*keywords[key], *unknown], []
    if unknown:
        spellings = ["--format", *(_spelling(key, flag) for key, flag in flags.items())]
        parser.error(_unknown(unknown, spellings))
    missing = [_spelling(key, flags[key]) for key in required if keywords.get(key) is None]
    if keywords.get("trace") is not None:
        missing = [flag for flag in missing if flag not in ("--isl", "--osl")]
    if missing and "scenario" not in keywords:
        instead = ", or a --scenario" if "scenario" in flags else ""
        parser.error(f"{command.name} needs {', '.join(missing)}{instead}")
    return command, keywords


def _find(
    commands: Sequence[Command], argv: Sequence[str], family: Family | None = None
) -> tuple[Command, Sequence[str]]:
    """The command that the first words name, and the words after them."""
    by_word: dict[str, Command] = {}
    for command in commands:
        by_word.setdefault(command.name.split()[1 if family else 0], command)
    if not argv or argv[0] not in by_word:
        _answer_without_command(by_word, argv, family)
    first = by_word[argv[0]]
    if first.family == family:
        return first, argv[1:]
    return _find([each for each in commands if each.family == first.family], argv[1:], first.family)


def _answer_without_command(
    commands: dict[str, Command], argv: Sequence[str], family: Family | None
) -> NoReturn:
    summaries = "\n".join(
        f"  {name:<12}{each.family.summary if each.family and not family else _summary(each)}"
        for name, each in commands.items()
    )
    prog, purpose = (f"llmsim {family.name}", family.summary) if family else ("llmsim", _PURPOSE)
    parser = _Parser(
        prog,
        f"{prog} COMMAND [FLAGS]",
        f"{purpose}\n\ncommands (each has its own --help):\n{summaries}",
        (command.examples[0] for command in commands.values()),
    )
    if not family:
        parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.parse_known_args(argv[:1])  # Answers --help.
    choices = f"the commands are {', '.join(commands)}"
    if not argv or argv[0].startswith("-"):
        parser.error(f"start with a command: {choices}")
    parser.error(f"unknown command {argv[0]!r}{_suggestion(argv[0], commands)}: {choices}")


def _flags_of(command: Command) -> dict[str, Flag]:
    described = {**SHARED_FLAGS, **command.flags}
    keywords = inspect.signature(command.function).parameters
    return {key: described[key] for key in keywords if key != "progress"}


def _required_keywords(command: Command) -> list[str]:
    keywords = inspect.signature(command.function).parameters
    always = [key for key, keyword in keywords.items() if keyword.default is keyword.empty]
    return [*always, *NEEDS.get(command.name, ())]


def _command_parser(command: Command, flags: dict[str, Flag], required: list[str]) -> _Parser:
    prog = f"llmsim {command.name}"
    shown = [key for key, flag in flags.items() if flag.positional or key in required]
    usage = " ".join([prog, *(_usage(key, flags[key]) for key in shown), "[FLAGS]"])
    if "scenario" in flags:
        usage += f"\n       {prog} --scenario SCENARIO [FLAGS]"
    parser = _Parser(prog, usage, _summary(command), command.examples)
    titles = dict.fromkeys([*(flag.group for flag in flags.values()), OUTPUT])
    groups = {title: parser.add_argument_group(title) for title in titles}
    for key, flag in flags.items():
        name = key if flag.positional else _spelling(key, flag)
        text = flag.help.replace("%", "%%")  # argparse formats it.
        groups[flag.group].add_argument(name, help=text, **_form(key, flag))
        if flag.also_named:
            named = flag._replace(positional=False)
            groups[flag.group].add_argument(
                _spelling(key, named), help="the same", **_form(key, named)
            )
    groups[OUTPUT].add_argument(
        "--format",
        choices=FORMATS,
        default=command.default_format,
        metavar="|".join(FORMATS),
        help=f"of the result (default: {command.default_format})",
    )
    return parser


def _form(key: str, flag: Flag) -> dict[str, Any]:
    """How argparse takes the flag's values."""
    if not flag.metavar:
        return {"action": "store_true"}
    form: dict[str, Any] = {}
    if flag.positional:
        form = {"nargs": "?", "default": None}
        if flag.several:
            form = {"nargs": "*", "default": [], "action": "extend"}
    elif flag.several:
        form = {"nargs": "+", "action": "extend"}
    elif key == "set":
        form = {"action": "append"}
    return form | {"metavar": flag.metavar}


def _summary(command: Command) -> str:
    return (command.function.__doc__ or "").partition("\n")[0]


def _spelling(key: str, flag: Flag) -> str:
    return flag.metavar if flag.positional else as_flag(key)


def _usage(key: str, flag: Flag) -> str:
    values = flag.metavar + ("..." if flag.several else "")
    return values if flag.positional else f"{_spelling(key, flag)} {values}"


def _unknown(arguments: Sequence[str], spellings: Iterable[str]) -> str:
    for argument in arguments:
        if argument.startswith("-"):
            flag = argument.partition("=")[0]
            return f"unknown flag {flag}{_suggestion(flag, spellings)}"
    if "://" in arguments[0]:
        return "unexpected URL"  # It may hold a password.
    return f"unexpected argument {arguments[0]!r}"


def _suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_stem = {name.lstrip("-").lower(): name for name in known}
    nearest = get_close_matches(word.lstrip("-").lower(), by_stem, n=1)
    return f" (did you mean {by_stem[nearest[0]]}?)" if nearest else ""


def _catalogue() -> str:
    import textwrap

    shelves = {
        "models": llmsim.model_names(),
        "systems": llmsim.system_names(),
        "engines": llmsim.engine_names(),
        "owners": llmsim.owner_names(),
        "scenarios": llmsim.scenario_names(),
        "studies": llmsim.study_names(),
    }
    wrapper = textwrap.TextWrapper(_HELP_WIDTH, "  ", "  ", break_on_hyphens=False)
    return "\n".join(
        f"{shelf}:\n{wrapper.fill(', '.join(names))}\n" for shelf, names in shelves.items()
    )
