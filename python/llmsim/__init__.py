"""Predicts how fast, and at what cost, a language model runs on a GPU system.

Each command of the `llmsim` program is a function here, and each flag is a keyword:

    front = llmsim.frontier("deepseek-r1", ["h200-sxm", "gb200-nvl72"], isl="8k", osl="1k")
    front.best(min_tok_s_per_user=50)
"""

from llmsim import cluster
from llmsim._calibrate import Calibration, EngineFile, MovedConstant, calibrate
from llmsim._compare import Comparison, WaterfallStep, compare
from llmsim._core import (
    __version__,
    engine_names,
    model_names,
    owner_names,
    scenario_names,
    study_names,
    system_names,
)
from llmsim._errors import Infeasible, InfeasibleError, InputError
from llmsim._estimate import Estimate, Launch, MemoryAccount, OperatorTime, StepBreakdown, estimate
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
from llmsim._study import Study, StudyRow, study
from llmsim._sweep.result import Sweep
from llmsim._sweep.sweep import sweep
from llmsim._tco import Tco, tco
from llmsim._train import Training, train
from llmsim._training_point import Failures, StepParts, TrainingMemory, TrainingPoint
from llmsim._validate import ErrorSummary, Validation, validate

__all__ = [
    "Assumption",
    "Calibration",
    "Comparison",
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
