"""What a cluster should deliver, what it does deliver, and how that changes over time.

card = llmsim.cluster.score(["all_reduce.log", "runs.yaml"], system="h100-sxm")
card.grade, card.weak_axis
"""

from llmsim._schema.cluster import Expectation, PartScore, Penalty
from llmsim._workflows.cluster.expect import Expectations, expect
from llmsim._workflows.cluster.history import History, history
from llmsim._workflows.cluster.record import Recorded, record
from llmsim._workflows.cluster.records import Record, Regression, Standing
from llmsim._workflows.cluster.run import SuiteRun, run
from llmsim._workflows.cluster.score import Scorecard, score
from llmsim._workflows.cluster.suite.records import Outlier, SuiteJob

__all__ = [
    "Expectation",
    "Expectations",
    "History",
    "Outlier",
    "PartScore",
    "Penalty",
    "Record",
    "Recorded",
    "Regression",
    "Scorecard",
    "Standing",
    "SuiteJob",
    "SuiteRun",
    "expect",
    "history",
    "record",
    "run",
    "score",
]
