"""What reports and warnings say of the rows of a table."""

from collections.abc import Sequence

from llmsim._schema.cases import Forecast, Prediction


def failure(row: Prediction) -> str:
    """A row's error, after its id unless the error starts with that."""
    error = row.error or ""
    return error if error.startswith(f"{row.case_id}:") else f"{row.case_id}: {error}"


def compared(predictions: Sequence[Prediction]) -> list[tuple[Prediction, Forecast]]:
    """Each figure that was both predicted and measured, after its row."""
    return [(row, each) for row in predictions for each in row.forecasts if each.measured]
