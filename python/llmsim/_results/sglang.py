"""Results of `python -m sglang.bench_serving`, with the server's arguments where it saved them."""

from llmsim._results.documents import Record
from llmsim._results.serving import ServingRun, run_from_totals

_OWN_KEYS = ("server_info", "total_output_tokens_retokenized", "mean_e2e_latency_ms")
_CACHE_FORMATS = {"fp8_e4m3": "fp8", "fp8_e5m2": "fp8", "bf16": "bf16", "bfloat16": "bf16"}
_WEIGHT_FORMATS = {
    **dict.fromkeys(["fp8", "w8a8_fp8", "modelopt_fp8"], "fp8"),
    **dict.fromkeys(["awq", "awq_marlin"], "int4"),
    "w8a8_int8": "int8",
    "modelopt_fp4": "nvfp4",
}


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    if not any(key in record.values for key in _OWN_KEYS):
        return None
    run = run_from_totals(record)
    run.label = record.text("tag")
    if record.text("dataset_name") == "generated-shared-prefix":
        run.notes.append("the prompts share prefixes, but are predicted as if none were cached")

    info = record.child("server_info")
    # A router lists its servers by role. A single server's arguments stand at the top.
    prefill, decode = info.children("prefill"), info.children("decode")
    servers = decode or ([info] if info.has("tp_size") else info.children("internal_states")[:1])
    if not servers:
        return run
    run.engine = "sglang"
    run.model = servers[0].text("model_path")
    run.deployment = _pool(servers) | _formats(servers[0], run.notes)
    run.deployment |= _speculation(servers[0], record)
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
    attention_dp = copies if server.values.get("enable_dp_attention") else 1
    if ranks % attention_dp:
        raise server.error(f"{server.prefix}dp_size: {copies} must divide tp_size, {ranks}")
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
        "dp": copies // attention_dp,
    }


def _formats(server: Record, notes: list[str]) -> dict[str, str]:
    formats = {}
    for key, keyword, known in (
        ("kv_cache_dtype", "kv_cache", _CACHE_FORMATS),
        ("quantization", "weights", _WEIGHT_FORMATS),
    ):
        name = server.text(key)
        if name in known:
            formats[keyword] = known[name]
        elif name not in ("", "auto"):
            notes.append(f"{key} {name} is not read; give --{keyword.replace('_', '-')}")
    return formats


def _speculation(server: Record, record: Record) -> dict[str, str]:
    steps = server.count("speculative_num_steps")
    if not (server.has("speculative_algorithm") and steps):
        return {}
    accepted = record.optional("accept_length")
    return {"draft_tokens": str(steps)} | ({"accepted_tokens": f"{accepted:g}"} if accepted else {})
