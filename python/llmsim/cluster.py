"""What a cluster should deliver, what it does deliver, and how that changes over time.

card = llmsim.cluster.score(["all_reduce.log", "runs.yaml"], system="h100-sxm")
card.grade, card.weak_axis
"""

from llmsim._cluster.expect import Expectation, Expectations, expect
from llmsim._cluster.history import History, Regression, Standing, history
from llmsim._cluster.record import Record, Recorded, record
from llmsim._cluster.score import PartScore, Penalty, Scorecard, score

__all__ = [
    "Expectation",
    "Expectations",
    "History",
    "PartScore",
    "Penalty",
    "Record",
    "Recorded",
    "Regression",
    "Scorecard",
    "Standing",
    "expect",
    "history",
    "record",
    "score",
]
