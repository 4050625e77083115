"""What a cluster should deliver, what it does deliver, and how that changes over time.

card = llmsim.cluster.score(["all_reduce.log", "runs.yaml"], system="h100-sxm")
card.grade, card.weak_axis
"""

from llmsim._base.ledger import as_command as _as_command
from llmsim._workflows.cluster.expect import Expectation, Expectations
from llmsim._workflows.cluster.expect import expect as _expect
from llmsim._workflows.cluster.history import History, Regression, Standing
from llmsim._workflows.cluster.history import history as _history
from llmsim._workflows.cluster.record import Record, Recorded
from llmsim._workflows.cluster.record import record as _record
from llmsim._workflows.cluster.score import PartScore, Penalty, Scorecard
from llmsim._workflows.cluster.score import score as _score

expect = _as_command(_expect, __name__)
history = _as_command(_history, __name__)
record = _as_command(_record, __name__)
score = _as_command(_score, __name__)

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
