"""inference-perf's stage_N_lifecycle_metrics.json, and its summary. Times are seconds."""

from llmsim._readers.results.documents import Record
from llmsim._readers.results.serving import NEARLY, ServingRun

_HELD_BACK = 0.5  # A client that sends below this share of its rate is waiting for answers.


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    if not record.values.keys() >= {"load_summary", "successes"}:
        return None
    done = record.child("successes")
    if done.has("rate") and not done.has("throughput"):
        raise record.error(
            "these are the server's Prometheus metrics; give stage_N_lifecycle_metrics.json"
        )
    if not (requests := round(done.number("count"))):
        return ServingRun(record.line, isl=0, osl=0, output_tok_s=0)
    run = ServingRun(
        line=record.line,
        isl=done.first_child("prompt_len", "prompt_tokens").number("mean"),
        osl=done.first_child("output_len", "output_tokens").number("mean"),
        output_tok_s=done.child("throughput").number("output_tokens_per_sec"),
        ttft_ms=_mean_ms(done, "time_to_first_token"),
        tpot_ms=_mean_ms(done, "time_per_output_token"),
        requests=requests,
        failed=record.child("failures").count("count") or 0,
    )
    run.set_latency(_mean_ms(done, "request_latency"))
    prompts = done.child("prompt_tokens")
    if (cached := prompts.optional("cached")) and (total := prompts.optional("total")):
        run.deployment["prefix_hit_rate"] = f"{cached / total:.4f}"
    _set_load(run, record.child("load_summary"))
    return run


def _mean_ms(done: Record, name: str) -> float | None:
    seconds = done.child("latency", name).optional("mean")
    return seconds and 1000 * seconds


def _set_load(run: ServingRun, load: Record) -> None:
    run.concurrency = load.count("concurrency")
    if run.concurrency:  # A closed loop has a requested rate too, which means nothing.
        return
    asked = load.rate("requested_rate")
    if not asked:
        run.load_known = False
        run.notes.append("a summary mixes its stages; give each stage_N_lifecycle_metrics.json")
        return
    sent = load.optional("achieved_rate") or asked
    run.requests_per_s = asked
    if sent < NEARLY * asked:
        run.notes.append(f"the client sent {sent:.3g} requests a second, not the {asked:g} asked")
        run.requests_per_s, run.load_known = sent, sent >= _HELD_BACK * asked
