"""One module for each command, listed here in the order of `--help`."""

from llmsim.cli.commands import estimate, frontier, model

COMMANDS = (frontier.COMMAND, estimate.COMMAND, model.COMMAND)
