"""One module for each command, listed here in the order of `--help`."""

from llmsim.cli.commands import (
    calibrate,
    estimate,
    frontier,
    model,
    predict,
    study,
    train,
    validate,
)

COMMANDS = (
    frontier.COMMAND,
    estimate.COMMAND,
    train.COMMAND,
    model.COMMAND,
    study.COMMAND,
    predict.COMMAND,
    validate.COMMAND,
    calibrate.COMMAND,
)
