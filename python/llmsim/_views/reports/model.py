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
        (f"  on each GPU at TP{summary.tp}", *_bytes(summary.kv_bytes_per_sequence_per_gpu)),
    ]
    yield Table(
        f"{summary.model}, {wording.counted(summary.layers, 'layer')} (GB is 10^9 bytes)",
        ("", "", ""),
        "<>>",
        rows,
    )
    yield f"Formats: {_formats(summary)}; embeddings, head, routers and norms 16-bit."
    if summary.source:
        yield f"Source: {summary.source}"
    if summary.assumption:
        yield f"Assumption: {summary.assumption}"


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
    return f"{wording.figure(count / 1e9)} billion", f"{count:,}"


def _bytes(count: int) -> tuple[str, str]:
    return wording.size(count), f"{count:,}"
