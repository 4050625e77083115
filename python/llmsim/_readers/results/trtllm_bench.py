"""The report that `trtllm-bench throughput` or `latency` writes with --report_json."""

from llmsim._readers.results.documents import Record
from llmsim._readers.results.serving import ServingRun

_USUAL_CACHE_SHARES = (0.9, 90)  # Releases write the default as a share or as a percentage.


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    if not record.values.keys() >= {"request_info", "performance"}:
        return None
    engine, requests = record.child("engine"), record.child("request_info")
    performance, streaming = record.child("performance"), record.child("streaming_metrics")
    run = ServingRun(
        line=record.line,
        isl=requests.number("avg_input_length"),
        osl=requests.number("avg_output_length"),
        output_tok_s=performance.number("system_output_throughput_tok_s"),
        ttft_ms=streaming.optional("avg_ttft_ms"),
        tpot_ms=streaming.optional("avg_tpot_ms"),
        requests=requests.count("num_requests"),
        load_known=False,
        mean_in_flight=requests.optional("avg_num_concurrent_requests"),
        engine="trtllm",
        engine_version=engine.text("version"),
        model=engine.text("model"),
    )
    run.set_latency(performance.optional("avg_request_latency_ms"))
    run.set_format("weights", engine, "quantization")
    run.set_format("kv_cache", engine, "kv_cache_dtype")
    _set_layout(run, record.child("world_info"))
    _set_limits(run, record.child("world_info"))
    if (decoding := record.child("decoding_stats")).values:
        lengths = decoding.first_child("acceptance_length_percentiles", "acceptance_percentiles")
        if accepted := lengths.optional("average"):
            run.set_speculation(None, accepted)
        else:
            run.unusable = "it drafts tokens, and decoding_stats omits how many were accepted"
    return run


def _set_layout(run: ServingRun, world: Record) -> None:
    tp, pp, ep = (world.count(f"{key}_size") or 1 for key in ("tp", "pp", "ep"))
    if (gpus := world.count("world_size") or tp * pp) != tp * pp:
        run.unusable = f"world_size is {gpus}, but tp_size x pp_size is {tp * pp}"
    run.deployment |= {"tp": str(tp), "pp": str(pp), "ep": str(ep)}
    if ep > 1:
        run.notes.append(
            f"the report omits enable_attention_dp; if it was on, add --tp 1 --attention-dp {tp}"
        )


def _set_limits(run: ServingRun, world: Record) -> None:
    if tokens := world.count("max_num_tokens"):
        run.deployment["prefill_chunk"] = str(tokens)
    if (batch := world.count("max_batch_size")) and batch < round(run.in_flight() or 0):
        run.notes.append(f"max_batch_size {batch} held requests back, which is not predicted")
    if (share := world.optional("kv_cache_percentage")) and share not in _USUAL_CACHE_SHARES:
        run.notes.append(f"kv_cache_percentage {share:g} is not read; the default is assumed")
