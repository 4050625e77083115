"""One module for each command, listed here in the order of `--help`."""

from llmsim.cli.commands import (
    calibrate,
    cluster,
    compare,
    estimate,
    frontier,
    hardware,
    model,
    plan,
    predict,
    replay,
    sensitivity,
    study,
    sweep,
    tco,
    train,
    validate,
)

COMMANDS = (
    frontier.COMMAND,
    estimate.COMMAND,
    train.COMMAND,
    plan.COMMAND,
    replay.COMMAND,
    sweep.COMMAND,
    tco.COMMAND,
    sensitivity.COMMAND,
    hardware.COMMAND,
    model.COMMAND,
    compare.COMMAND,
    study.COMMAND,
    predict.COMMAND,
    validate.COMMAND,
    calibrate.COMMAND,
    *cluster.COMMANDS,
)
