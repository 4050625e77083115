"""Turns the command line into a command and its keywords."""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from llmsim._base.errors import InputError
from llmsim._base.keywords import as_flag
from llmsim.cli.command import FAMILIES, TASKS, Command, catalogue
from llmsim.cli.output import FORMATS

_HELP_WIDTH = 100
_FORMS: dict[str, dict[str, Any]] = {
    "flag": {},
    "several": {"nargs": "+", "action": "extend"},
    "repeated": {"action": "append"},
    "toggle": {"action": "store_true"},
    "place": {"nargs": "?", "default": None},
    "places": {"nargs": "*", "default": [], "action": "extend"},
}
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
    """The command that `argv` names, and its keywords as text."""
    command, arguments = _find(commands, argv)
    parser = _command_parser(command)
    namespace, unknown = parser.parse_known_args(arguments)
    keywords, flags = vars(namespace), command.flags.values()
    for flag in flags:
        # argparse stops at the first run of files, and leaves those that come after a flag.
        if flag.given == "places" and not any(word.startswith("-") for word in unknown):
            keywords[flag.key], unknown = [*keywords.get(flag.key, ()), *unknown], []
    if unknown:
        parser.error(_unknown(unknown, [*command.output_flags, *(flag.spelling for flag in flags)]))
    missing = [flag.spelling for flag in flags if flag.required and keywords.get(flag.key) is None]
    if keywords.get("trace") is not None:
        missing = [flag for flag in missing if flag not in ("--isl", "--osl")]
    if "have" in keywords:
        missing = [flag for flag in missing if flag != "--system"]
    if missing and "scenario" not in keywords:
        instead = ", or a --scenario" if "scenario" in command.flags else ""
        parser.error(f"{command.name} needs {', '.join(missing)}{instead}")
    return command, keywords


def _find(
    commands: Sequence[Command], argv: Sequence[str], family: str = ""
) -> tuple[Command, Sequence[str]]:
    """The command that the first words name, and the words after them."""
    by_word: dict[str, list[Command]] = {}
    for command in commands:
        by_word.setdefault(command.name.removeprefix(family).split()[0], []).append(command)
    if not argv or argv[0] not in by_word:
        _answer_without_command({word: each[0] for word, each in by_word.items()}, argv, family)
    if argv[0] in FAMILIES:
        return _find(by_word[argv[0]], argv[1:], argv[0])
    return by_word[argv[0]][0], argv[1:]


def _answer_without_command(
    commands: dict[str, Command], argv: Sequence[str], family: str
) -> NoReturn:
    summaries = "\n\n".join(
        f"{task}:\n"
        + "\n".join(f"  {name:<12}{FAMILIES.get(name, commands[name].summary)}" for name in names)
        for task, names in ({"commands": tuple(commands)} if family else TASKS).items()
    )
    prog, purpose = f"llmsim {family}".rstrip(), FAMILIES.get(family, _PURPOSE)
    parser = _Parser(
        prog,
        f"{prog} COMMAND [FLAGS]",
        f"{purpose}\nEach command has its own --help.\n\n{summaries}",
        (command.examples[0] for command in commands.values()),
    )
    if not family:
        parser.add_argument("--version", action="store_true", help="show the version and exit")
        text = 'print the script for bash, zsh or fish: eval "$(llmsim --completion bash)"'
        parser.add_argument("--completion", metavar="SHELL", help=text)
    parser.parse_known_args(argv[:1])  # Answers --help.
    choices = f"the commands are {', '.join(commands)}"
    if not argv or argv[0].startswith("-"):
        parser.error(f"start with a command: {choices}")
    parser.error(f"unknown command {argv[0]!r}{_suggestion(argv[0], commands)}: {choices}")


def _command_parser(command: Command) -> _Parser:
    prog, flags = f"llmsim {command.name}", command.flags.values()
    shown = [
        ("" if flag.positional else f"{flag.spelling} ")
        + flag.metavar
        + ("..." if flag.given in ("several", "places") else "")
        for flag in flags
        if flag.positional or flag.required
    ]
    usage = " ".join([prog, *shown, "[FLAGS]"])
    if "scenario" in command.flags:
        usage += f"\n       {prog} --scenario SCENARIO [FLAGS]"
    parser = _Parser(prog, usage, command.summary, command.examples)
    titles = dict.fromkeys(
        [*(flag.heading for flag in flags if flag.heading != "output"), "output"]
    )
    groups = {title: parser.add_argument_group(title) for title in titles}
    for flag in flags:
        form: dict[str, Any] = _FORMS[flag.given] | (
            {"metavar": flag.metavar} if flag.metavar else {}
        )
        text = flag.help.replace("%", "%%")  # argparse formats it.
        groups[flag.heading].add_argument(
            flag.key if flag.positional else flag.spelling, help=text, **form
        )
        if flag.given == "places" and flag.key == "system":
            groups[flag.heading].add_argument(
                as_flag(flag.key), help="the same", **form | _FORMS["several"]
            )
    usual = "csv" if command.name == "predict" else "table"
    text = f"of the result (default: {usual})"
    if "--format" in command.output_flags:
        groups["output"].add_argument(
            "--format", choices=FORMATS, default=usual, metavar="|".join(FORMATS), help=text
        )
    if "--details" in command.output_flags:
        text = "print the whole report, and not only its first screen"
        groups["output"].add_argument("--details", action="store_true", help=text)
    return parser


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

    wrapper = textwrap.TextWrapper(_HELP_WIDTH, "  ", "  ", break_on_hyphens=False)
    return "\n".join(
        f"{shelf}:\n{wrapper.fill(', '.join(names))}\n" for shelf, names in catalogue().items()
    )
