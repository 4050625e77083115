"""aiperf's profile_export_aiperf.json, with metrics under `records` or at the top, and its CSV."""

from llmsim._results.documents import Record
from llmsim._results.metrics import csv_metrics, json_metrics, run_from_metrics, set_load
from llmsim._results.serving import ServingRun

_OWN_KEYS = ("records", "error_summary", "was_cancelled", "aiperf_version")


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    metrics = json_metrics(record.child("records")) or json_metrics(record)
    if not (metrics and any(key in record.values for key in _OWN_KEYS)):
        return None
    run = run_from_metrics(metrics, record)
    run.line = record.line
    run.model = record.child("input_config", "endpoint").text("model_names")
    set_load(run, record.child("input_config", "loadgen"))
    if record.values.get("was_cancelled"):
        run.notes.append("the benchmark was stopped early")

    endpoints = record.child("telemetry_data", "endpoints")
    names = {
        endpoints.child(endpoint, "gpus", gpu).text("gpu_name")
        for endpoint in endpoints.values
        for gpu in endpoints.child(endpoint, "gpus").values
    }
    run.gpu = _only(names)
    return run


def parse_csv(blocks: list[list[Record]]) -> list[ServingRun]:
    """The one run in a CSV export, or none in another file. genai-perf's has this form too."""
    metrics = csv_metrics(blocks)
    if not metrics.keys() & {"request_latency", "inter_token_latency", "input_sequence_length"}:
        return []
    run = run_from_metrics(metrics, blocks[-1][-1])
    run.gpu = _only({row.text("gpu_name") for block in blocks for row in block})
    return [run]


def _only(names: set[str]) -> str:
    """Telemetry may cover GPUs that did not serve, so a mix of kinds tells nothing."""
    known = names - {""}
    return known.pop() if len(known) == 1 else ""
