"""Results of SGLang's `benchmark.server_traffic`, once `bench_serving`, and its server's flags."""

from llmsim._readers.results.documents import Record
from llmsim._readers.results.serving import ServingRun, run_from_totals

_OWN_KEYS = ("server_info", "total_output_tokens_retokenized", "mean_e2e_latency_ms")


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    if not any(key in record.values for key in _OWN_KEYS):
        return None
    run = run_from_totals(record)
    run.label = record.text("tag")

    info = record.child("server_info")
    # A router lists its servers by role. A single server's arguments stand at the top.
    prefill, decode = info.children("prefill"), info.children("decode")
    servers = decode or ([info] if info.has("tp_size") else info.children("internal_states")[:1])
    if not servers:
        run.set_speculation(None, record.optional("accept_length"))
        return run
    run.engine = "sglang"
    run.model = servers[0].text("model_path")
    run.deployment = _pool(servers)
    run.set_format("kv_cache", servers[0], "kv_cache_dtype")
    run.set_format("weights", servers[0], "quantization")
    if servers[0].has("speculative_algorithm"):
        steps = servers[0].count("speculative_num_steps")
        run.set_speculation(steps, record.optional("accept_length"))
    for key in ("attn_cp_size", "dcp_size"):
        if any((server.count(key) or 1) > 1 for server in servers + prefill):
            run.unusable = f"context parallelism ({key}) is not predicted"
    if prefill:
        run.deployment |= {f"prefill_{key}": value for key, value in _pool(prefill).items()}
    elif servers[0].text("disaggregation_mode") == "decode":
        run.deployment["mode"] = "disaggregated"
        run.notes.append("the file omits the prefill servers; one like the decoder is assumed")
    reader = (prefill or servers)[0]
    unchunked = str(reader.values.get("chunked_prefill_size")).startswith("-")
    if not unchunked and (chunk := reader.count("chunked_prefill_size")):
        run.deployment["prefill_chunk"] = str(chunk)
    return run


def _pool(servers: list[Record]) -> dict[str, str]:
    layout, *others = map(_layout, servers)
    if any(other != layout for other in others):
        raise servers[0].error("server_info: the servers of one role must have the same layout")
    layout["dp"] *= len(servers)
    return {key: str(value) for key, value in layout.items()}


def _layout(server: Record) -> dict[str, int]:
    """SGLang's tp_size counts every rank of a stage, those of attention's copies too."""
    ranks, copies = server.count("tp_size") or 1, server.count("dp_size") or 1
    key, attention_dp = "attn_dp_size", server.count("attn_dp_size") or 1
    if server.flag("enable_dp_attention") and attention_dp in (1, copies):  # Before release 1.0.
        key, attention_dp, copies = "dp_size", copies, 1
    if ranks % attention_dp:
        raise server.error(f"{server.prefix}{key}: {attention_dp} must divide tp_size, {ranks}")
    spreads_experts = (
        server.text("moe_a2a_backend") not in ("", "none")
        or server.values.get("enable_ep_moe")
        or server.values.get("enable_deepep_moe")
    )
    return {
        "tp": ranks // attention_dp,
        "pp": server.count("pp_size") or 1,
        "ep": ranks if spreads_experts else server.count("ep_size") or 1,
        "attention_dp": attention_dp,
        "dp": copies,
    }
