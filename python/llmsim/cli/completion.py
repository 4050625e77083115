"""Completion in a shell, whose script asks `llmsim --complete WORDS` at each press of Tab.

So the script never goes out of date. Where no word is offered, the shell offers files.
"""

from collections.abc import Iterable, Sequence

from llmsim._base.errors import InputError
from llmsim.cli.command import Command, catalogue, load_commands
from llmsim.cli.output import FORMATS

_SCRIPTS = {
    "bash": """\
_llmsim() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _llmsim llmsim
""",
    "zsh": """\
_llmsim() {
  local -a found=(${(f)"$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _llmsim llmsim
""",
    "fish": """\
function __llmsim_words
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    $words[1] --complete $words[2..] "$partial" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$partial"
end
complete -c llmsim -f -a '(__llmsim_words)'
""",
}
_SHELVES = {
    "MODEL": "models",
    "SYSTEM": "systems",
    "ENGINE": "engines",
    "OWNER": "owners",
    "STUDY": "studies",
    **dict.fromkeys(("SCENARIO", "A", "B", "SOURCE", "[SOURCE]"), "scenarios"),
}


def answer(argv: Sequence[str]) -> str:
    """What `--completion SHELL` or `--complete WORDS` prints."""
    flag, *words = (*argv[0].split("=", 1), *argv[1:])
    if flag == "--complete":
        *before, partial = words or [""]
        # Bash makes three words of --flag=value.
        offered = _following([word for word in before if word != "="], partial)
        return "".join(f"{word}\n" for word in offered if word.startswith(partial))
    if len(words) != 1 or words[0] not in _SCRIPTS:
        raise InputError(f"--completion: name one shell of {', '.join(_SCRIPTS)}")
    return _SCRIPTS[words[0]]


def _following(before: list[str], partial: str) -> Iterable[str]:
    if before == ["--completion"]:
        return _SCRIPTS
    if not before and partial.startswith("-"):
        return "--help", "--version", "--completion"
    names = {command.name: command for command in load_commands(before[0] if before else "")}
    for name, command in names.items():
        if before[: len(words := name.split())] == words:
            return _arguments(command, before[len(words) :], partial)
    longer = (name.split() for name in names)
    return dict.fromkeys(words[len(before)] for words in longer if words[: len(before)] == before)


def _arguments(command: Command, before: list[str], partial: str) -> Iterable[str]:
    flags = {flag.spelling: flag for flag in command.flags.values() if not flag.positional}
    spellings = [*flags, *command.output_flags, "--help"]
    if partial.startswith("-"):
        return spellings
    if before[-1:] == ["--format"]:
        return FORMATS
    last = next((word for word in reversed(before) if word.startswith("--")), "")
    flag = flags.get(last)
    if flag and flag.given != "toggle" and (flag.given == "several" or last == before[-1]):
        return _values(flag.metavar)
    placed = [_values(flag.metavar) for flag in command.flags.values() if flag.positional]
    return placed[0] if placed else spellings


def _values(metavar: str) -> Sequence[str]:
    if metavar in _SHELVES:
        return catalogue()[_SHELVES[metavar]]
    return metavar.split("|") if "|" in metavar else ()
