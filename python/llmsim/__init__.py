"""Predicts how fast, and at what cost, a language model runs on a GPU system.

Each command of the `llmsim` program is a function here, and each flag is a keyword:

    front = llmsim.frontier("deepseek-r1", ["h200-sxm", "gb200-nvl72"], isl="8k", osl="1k")
    front.best(min_tok_s_per_user=50)
"""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from llmsim import cluster
    from llmsim._base.catalogue import (
        engine_names,
        model_names,
        owner_names,
        scenario_names,
        study_names,
        system_names,
    )
    from llmsim._base.errors import Infeasible, InfeasibleError, InputError
    from llmsim._commands.calibrate import Calibration, EngineFile, MovedConstant, calibrate
    from llmsim._commands.compare import Comparison, WaterfallStep, compare
    from llmsim._commands.estimate import (
        Estimate,
        Launch,
        MemoryAccount,
        OperatorTime,
        StepBreakdown,
        estimate,
    )
    from llmsim._commands.frontier import Frontier, frontier
    from llmsim._commands.hardware import Hardware, HardwareRow, hardware
    from llmsim._commands.model import ModelSummary, Precision, model
    from llmsim._commands.plan import Plan, plan
    from llmsim._commands.predict import Forecast, Prediction, Predictions, predict
    from llmsim._commands.replay import Moment, Percentiles, Replay, replay
    from llmsim._commands.sensitivity import Sensitivity, Swing, Tie, sensitivity
    from llmsim._commands.tco import Tco, tco
    from llmsim._commands.train import Training, train
    from llmsim._commands.validate import ErrorSummary, Validation, validate
    from llmsim._core import __version__
    from llmsim._views.fleet import Fleet
    from llmsim._views.point import Point
    from llmsim._views.side import Assumption, Side
    from llmsim._views.terms import OwnerFlip
    from llmsim._views.training_point import Failures, StepParts, TrainingMemory, TrainingPoint
    from llmsim._workflows.html_report import Report, report
    from llmsim._workflows.study import DistanceCause, Study, StudyRow, study
    from llmsim._workflows.sweep.result import Sweep
    from llmsim._workflows.sweep.sweep import sweep

__all__ = [
    "Assumption",
    "Calibration",
    "Comparison",
    "DistanceCause",
    "EngineFile",
    "ErrorSummary",
    "Estimate",
    "Failures",
    "Fleet",
    "Forecast",
    "Frontier",
    "Hardware",
    "HardwareRow",
    "Infeasible",
    "InfeasibleError",
    "InputError",
    "Launch",
    "MemoryAccount",
    "ModelSummary",
    "Moment",
    "MovedConstant",
    "OperatorTime",
    "OwnerFlip",
    "Percentiles",
    "Plan",
    "Point",
    "Precision",
    "Prediction",
    "Predictions",
    "Replay",
    "Report",
    "Sensitivity",
    "Side",
    "StepBreakdown",
    "StepParts",
    "Study",
    "StudyRow",
    "Sweep",
    "Swing",
    "Tco",
    "Tie",
    "Training",
    "TrainingMemory",
    "TrainingPoint",
    "Validation",
    "WaterfallStep",
    "__version__",
    "calibrate",
    "cluster",
    "compare",
    "engine_names",
    "estimate",
    "frontier",
    "hardware",
    "model",
    "model_names",
    "owner_names",
    "plan",
    "predict",
    "replay",
    "report",
    "scenario_names",
    "sensitivity",
    "study",
    "study_names",
    "sweep",
    "system_names",
    "tco",
    "train",
    "validate",
]

# A module is imported when one of its names is first used, so a command starts without the others.
_NAMES_BY_MODULE = {
    "_commands.calibrate": ("Calibration", "EngineFile", "MovedConstant", "calibrate"),
    "_base.catalogue": (
        "engine_names",
        "model_names",
        "owner_names",
        "scenario_names",
        "study_names",
        "system_names",
    ),
    "_commands.compare": ("Comparison", "WaterfallStep", "compare"),
    "_core": ("__version__",),
    "_base.errors": ("Infeasible", "InfeasibleError", "InputError"),
    "_commands.estimate": (
        "Estimate",
        "Launch",
        "MemoryAccount",
        "OperatorTime",
        "StepBreakdown",
        "estimate",
    ),
    "_views.fleet": ("Fleet",),
    "_commands.frontier": ("Frontier", "frontier"),
    "_commands.hardware": ("Hardware", "HardwareRow", "hardware"),
    "_workflows.html_report": ("Report", "report"),
    "_commands.model": ("ModelSummary", "Precision", "model"),
    "_commands.plan": ("Plan", "plan"),
    "_views.point": ("Point",),
    "_commands.predict": ("Forecast", "Prediction", "Predictions", "predict"),
    "_commands.replay": ("Moment", "Percentiles", "Replay", "replay"),
    "_commands.sensitivity": ("Sensitivity", "Swing", "Tie", "sensitivity"),
    "_views.terms": ("OwnerFlip",),
    "_views.side": ("Assumption", "Side"),
    "_workflows.study": ("DistanceCause", "Study", "StudyRow", "study"),
    "_workflows.sweep.result": ("Sweep",),
    "_workflows.sweep.sweep": ("sweep",),
    "_commands.tco": ("Tco", "tco"),
    "_commands.train": ("Training", "train"),
    "_views.training_point": ("Failures", "StepParts", "TrainingMemory", "TrainingPoint"),
    "_commands.validate": ("ErrorSummary", "Validation", "validate"),
}


def __dir__() -> list[str]:
    return list(__all__)


if not _typing.TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name == "cluster":
            return _importlib.import_module("llmsim.cluster")
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                found = getattr(_importlib.import_module(f"llmsim.{module}"), name)
                if name.islower() and module not in ("_base.catalogue", "_core"):
                    found = _importlib.import_module("llmsim._base.ledger").as_command(
                        found, __name__
                    )
                return globals().setdefault(name, found)
        raise AttributeError(f"module 'llmsim' has no attribute {name!r}")
