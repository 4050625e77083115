"""aiperf's profile_export_aiperf.json, with metrics under `records` or at the top, and its CSV."""

from llmsim._readers.results.documents import Record
from llmsim._readers.results.metrics import csv_metrics, json_metrics, run_from_metrics, set_load
from llmsim._readers.results.serving import ServingRun

_OWN_KEYS = ("records", "error_summary", "was_cancelled", "aiperf_version", "is_complete")
_UNSTEADY = ("concurrency_ramp", "rate_ramp", "rate_series", "prefill_concurrency")


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    metrics = json_metrics(record.child("records")) or json_metrics(record)
    if not (metrics and any(key in record.values for key in _OWN_KEYS)):
        return None
    run = run_from_metrics(metrics, record, record.line)
    settings = record.child("input_config")
    names = [item.text("name") for item in settings.child("models").children("items")]
    run.model = ", ".join(names) or settings.child("endpoint").text("model_names")
    if phases := settings.children("phases"):
        _set_load_from_phases(run, phases)
    else:
        set_load(run, settings.child("loadgen"))
    if record.flag("was_cancelled"):
        run.notes.append("the benchmark was stopped early")
    if record.has("is_complete") and not record.flag("is_complete"):
        run.notes.append("the export is incomplete (is_complete is false), so requests are missing")

    endpoints = record.child("telemetry_data", "endpoints")
    gpus = {
        endpoints.child(endpoint, "gpus", gpu).text("gpu_name")
        for endpoint in endpoints.values
        for gpu in endpoints.child(endpoint, "gpus").values
    }
    run.gpu = _only(gpus)
    return run


def _set_load_from_phases(run: ServingRun, phases: list[Record]) -> None:
    measured = [
        phase
        for phase in phases
        if (phase.text("kind") or phase.text("name")) != "warmup"
        and not phase.flag("exclude_from_results")
    ]
    if len({(phase.count("concurrency"), phase.rate("rate")) for phase in measured}) > 1:
        run.unusable = "its figures mix phases with different loads; export each phase alone"
    elif measured:
        set_load(run, measured[0], "rate")
        if measured[0].text("type") == "fixed_schedule":  # Its concurrency is only a cap.
            run.load_known = False
        if unread := [key for key in _UNSTEADY if measured[0].has(key)]:
            run.notes.append(f"the load is taken as steady, without its {' and '.join(unread)}")


def parse_csv(blocks: list[list[Record]]) -> list[ServingRun]:
    """The one run in a CSV export, or none in another file. genai-perf's has this form too."""
    metrics = csv_metrics(blocks)
    if not metrics.keys() & {"request_latency", "inter_token_latency", "input_sequence_length"}:
        return []
    run = run_from_metrics(metrics, blocks[-1][-1], line=1)
    run.gpu = _only({row.text("gpu_name") for block in blocks for row in block})
    return [run]


def _only(names: set[str]) -> str:
    """Telemetry may cover GPUs that did not serve, so a mix of kinds tells nothing."""
    known = names - {""}
    return known.pop() if len(known) == 1 else ""
