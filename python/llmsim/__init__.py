"""Predicts how fast, and at what cost, a language model runs on a GPU system.

Each command of the `llmsim` program is a function here, and each flag is a keyword:

    front = llmsim.frontier("deepseek-r1", ["h200-sxm", "gb200-nvl72"], isl="8k", osl="1k")
    front.best(min_tok_s_per_user=50)
"""

import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from llmsim import cluster
    from llmsim._calibrate import Calibration, EngineFile, MovedConstant, calibrate
    from llmsim._catalogue import (
        engine_names,
        model_names,
        owner_names,
        scenario_names,
        study_names,
        system_names,
    )
    from llmsim._compare import Comparison, WaterfallStep, compare
    from llmsim._core import __version__
    from llmsim._errors import Infeasible, InfeasibleError, InputError
    from llmsim._estimate import (
        Estimate,
        Launch,
        MemoryAccount,
        OperatorTime,
        StepBreakdown,
        estimate,
    )
    from llmsim._fleet import Fleet
    from llmsim._frontier import Frontier, frontier
    from llmsim._hardware import Hardware, HardwareRow, hardware
    from llmsim._html_report import Report, report
    from llmsim._model import ModelSummary, Precision, model
    from llmsim._plan import Plan, plan
    from llmsim._point import Point
    from llmsim._predict import Forecast, Prediction, Predictions, predict
    from llmsim._replay import Moment, Percentiles, Replay, replay
    from llmsim._sensitivity import Sensitivity, Swing, Tie, sensitivity
    from llmsim._side import Assumption, Side
    from llmsim._study import DistanceCause, Study, StudyRow, study
    from llmsim._sweep.result import Sweep
    from llmsim._sweep.sweep import sweep
    from llmsim._tco import Tco, tco
    from llmsim._terms import OwnerFlip
    from llmsim._train import Training, train
    from llmsim._training_point import Failures, StepParts, TrainingMemory, TrainingPoint
    from llmsim._validate import ErrorSummary, Validation, validate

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
    "_calibrate": ("Calibration", "EngineFile", "MovedConstant", "calibrate"),
    "_catalogue": (
        "engine_names",
        "model_names",
        "owner_names",
        "scenario_names",
        "study_names",
        "system_names",
    ),
    "_compare": ("Comparison", "WaterfallStep", "compare"),
    "_core": ("__version__",),
    "_errors": ("Infeasible", "InfeasibleError", "InputError"),
    "_estimate": (
        "Estimate",
        "Launch",
        "MemoryAccount",
        "OperatorTime",
        "StepBreakdown",
        "estimate",
    ),
    "_fleet": ("Fleet",),
    "_frontier": ("Frontier", "frontier"),
    "_hardware": ("Hardware", "HardwareRow", "hardware"),
    "_html_report": ("Report", "report"),
    "_model": ("ModelSummary", "Precision", "model"),
    "_plan": ("Plan", "plan"),
    "_point": ("Point",),
    "_predict": ("Forecast", "Prediction", "Predictions", "predict"),
    "_replay": ("Moment", "Percentiles", "Replay", "replay"),
    "_sensitivity": ("Sensitivity", "Swing", "Tie", "sensitivity"),
    "_terms": ("OwnerFlip",),
    "_side": ("Assumption", "Side"),
    "_study": ("DistanceCause", "Study", "StudyRow", "study"),
    "_sweep.result": ("Sweep",),
    "_sweep.sweep": ("sweep",),
    "_tco": ("Tco", "tco"),
    "_train": ("Training", "train"),
    "_training_point": ("Failures", "StepParts", "TrainingMemory", "TrainingPoint"),
    "_validate": ("ErrorSummary", "Validation", "validate"),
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
                if name.islower() and module not in ("_catalogue", "_core"):
                    found = _importlib.import_module("llmsim._ledger").as_command(found, __name__)
                return globals().setdefault(name, found)
        raise AttributeError(f"module 'llmsim' has no attribute {name!r}")
