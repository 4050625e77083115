"""The size of a model."""

from collections.abc import Iterator

from llmsim._base import wording
from llmsim._schema.model import ModelSummary
from llmsim._views.blocks import Block, Table


def model_report(summary: ModelSummary) -> Iterator[Block]:
    """The blocks of the report."""
    sequence = f"KV for {wording.counted(summary.context, 'token')}"
    rows = [
        ("Parameters", *_parameters(summary.total_params)),
        ("Active for a token", *_parameters(summary.active_params)),
        ("Weights", *_bytes(summary.weight_bytes)),
        *([("Towers beside them", *_bytes(summary.tower_bytes))] if summary.tower_bytes else []),
        (sequence, *_bytes(summary.kv_bytes_per_sequence)),
    ]
    if summary.tp > 1:
        share = _bytes(summary.kv_bytes_per_sequence_per_gpu)
        rows.append((f"  on each GPU at TP{summary.tp}", *share))
    if summary.forward_flops is not None:
        rows = _listed_rows(summary, summary.forward_flops)
    yield Table(
        f"{summary.model}, {wording.counted(summary.layers, 'layer')} (GB is 10^9 bytes)",
        ("", "", ""),
        "<>>",
        rows,
    )
    if summary.forward_flops is None:
        yield f"Formats: {_formats(summary)}; embeddings, head, routers and norms 16-bit."
    else:
        yield (
            f"Formats: matrices {summary.precision.mlp}, unless an operator names its own. "
            "This model lists its operators, so it can be trained but not served."
        )
    if summary.source:
        yield f"Source: {summary.source}"
    if summary.assumption:
        yield f"Assumption: {summary.assumption}"
    if summary.forward_flops is None and summary.context == summary.tp == 1:
        yield "--context gives the KV cache of a whole sequence, and --tp each GPU's part of it."


def _listed_rows(summary: ModelSummary, flops: float) -> list[tuple[str, str, str]]:
    dense = ("  outside sharded tables", *_parameters(summary.active_params))
    return [
        ("Parameters", *_parameters(summary.total_params)),
        *([dense] if summary.active_params < summary.total_params else []),
        ("Weights and tables", *_bytes(summary.weight_bytes)),
        ("A sample's forward pass", f"{wording.figure(flops / 1e9)} GFLOP", f"{flops:,.0f}"),
    ]


def _formats(summary: ModelSummary) -> str:
    precision = summary.precision
    parts = {"attention": precision.attention, "dense MLPs": precision.mlp}
    if summary.active_params < summary.total_params:
        parts |= {"shared experts": precision.shared_experts, "routed experts": precision.experts}
    if len(set(parts.values())) == 1:
        parts = {"weights": precision.attention}
    parts["KV cache"] = precision.kv_cache
    return ", ".join(f"{part} {name}" for part, name in parts.items())


def _parameters(count: int) -> tuple[str, str]:
    scale, word = (1e9, "billion") if count >= 1e8 else (1e6, "million")
    return f"{wording.figure(count / scale)} {word}", f"{count:,}"


def _bytes(count: int) -> tuple[str, str]:
    return wording.size(count), f"{count:,}"
