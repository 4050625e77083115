"""Results of `vllm bench serve --save-result`, and of the older benchmark_serving.py."""

import re

from llmsim._readers.results.documents import Record
from llmsim._readers.results.serving import ServingRun, run_from_totals

# The keys of --metadata are the user's own, so only the plainest are read. Others that seem to
# describe the deployment are pointed out.
_TP_KEYS = ("tp", "tensor_parallel_size")
_OF_DEPLOYMENT = re.compile(r"gpu|replica|worker|parallel|quant|dtype|^[dep]p$", re.IGNORECASE)


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    if not (record.has("output_throughput") or (record.has("model_id") and record.has("duration"))):
        return None
    return run_of(record)


def run_of(record: Record) -> ServingRun:
    """The run in an object that is known to be vLLM's."""
    run = run_from_totals(record)
    if steps := record.optional("spec_decode_num_drafts"):
        drafts = round((record.optional("spec_decode_draft_tokens") or 0) / steps)
        run.set_speculation(drafts, record.optional("spec_decode_acceptance_length"))
    if not run.engine:
        run.deployment["engine"] = "vllm"
        run.notes.append("the file names no engine; vllm is assumed unless --engine is given")
    if record.has("ramp_up_strategy"):
        run.load_known, run.requests_per_s = False, None
        run.notes.append("the request rate was ramped up, so the run had no steady state")

    unread = []
    for key, value in record.values.items():
        if key in _TP_KEYS and (tp := record.count(key)):
            run.deployment["tp"] = str(tp)
        elif isinstance(value, str) and _OF_DEPLOYMENT.search(key):
            unread.append(" ".join(f"{key}={value}".split()))
    if unread:
        run.notes.append(f"metadata is not read; give what matters as flags: {', '.join(unread)}")
    return run
