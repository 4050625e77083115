"""One module for each command, listed here in the order of `--help`."""

from llmsim.cli.commands import calibrate, estimate, frontier, model, predict, validate

COMMANDS = (
    frontier.COMMAND,
    estimate.COMMAND,
    model.COMMAND,
    predict.COMMAND,
    validate.COMMAND,
    calibrate.COMMAND,
)
