"""genai-perf's JSON export of a profile, and the report of an `analyze` sweep."""

import re

from llmsim._readers.results.documents import Record
from llmsim._readers.results.metrics import json_metrics, run_from_metrics, set_load
from llmsim._readers.results.serving import ServingRun


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    metrics = json_metrics(record)
    if not metrics.keys() & {"request_latency", "request_throughput", "output_token_throughput"}:
        return None
    run = run_from_metrics(metrics, record, record.line)
    # `backend` is left unread: it has a default, which is saved whatever the server is.
    settings = record.child("input_config")
    run.model = settings.text("model_names") or settings.text("model")
    stimulus = settings.child("perf_analyzer", "stimulus")
    set_load(run, stimulus if stimulus.values else settings)
    return run


def parse_sweep(blocks: list[list[Record]]) -> list[ServingRun]:
    """A run for each row of the report, or none if it is no such file."""
    return [_sweep_run(row) for row in blocks[0] if "config_name" in row.values]


def _sweep_run(row: Record) -> ServingRun:
    tokens_per_s = row.number(_column(row, "output_token_throughput"))
    requests_per_s = row.number(_column(row, "request_throughput"))
    name = row.text("config_name")
    # `Num Prompts` is the size of the pool that prompts are drawn from, not the requests sent.
    return ServingRun(
        line=row.line,
        isl=row.number("isl"),
        osl=tokens_per_s / requests_per_s if requests_per_s else 0,
        output_tok_s=tokens_per_s,
        concurrency=row.count("concurrency"),
        requests_per_s=row.rate("request_rate"),
        load_known=row.has("concurrency") or row.has("request_rate"),
        label=name,
        model=re.sub(r"_run_config_\d+$", "", name),
        why_no_latency="a sweep reports its latencies as p99, so only throughput is compared; "
        "each run's own JSON export has the means",
    )


def _column(row: Record, metric: str) -> str:
    """Titles differ between releases in their `Avg.` and their unit."""
    return next((title for title in row.values if f"{metric}_(" in title), metric)
