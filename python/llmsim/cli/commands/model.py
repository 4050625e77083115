"""`llmsim model`."""

from collections.abc import Iterator
from typing import Any

import llmsim
from llmsim import ModelSummary
from llmsim._base import wording
from llmsim._views.blocks import Block, Table
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, QUESTION, SHARED_FLAGS, Flag


def _report(summary: ModelSummary) -> Iterator[Block]:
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


def _rows(summary: ModelSummary) -> list[dict[str, Any]]:
    return [vars(summary) | {"precision": vars(summary.precision)}]


COMMAND = Command(
    llmsim.model,
    examples=(
        "llmsim model deepseek-r1 --context 32k --tp 8",
        "llmsim model llama-3.1-70b --weights nvfp4 --kv-cache fp8 --format json",
    ),
    rows=_rows,
    report=_report,
    flags={
        "model": SHARED_FLAGS["model"]._replace(positional=True),
        "context": Flag(QUESTION, "TOKENS", "the length of the sequence (default: 1)"),
        "tp": Flag(QUESTION, "N", "GPUs that split attention (default: 1)"),
        "set": Flag(QUESTION, "PATH=VALUE", "change a field, as in model.vocab=256000"),
        "save_model": Flag(OUTPUT, "FILE", "save the model as a YAML file"),
    },
)
