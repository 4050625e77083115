"""`llmsim estimate`."""

from collections.abc import Iterator

import llmsim
from llmsim import Estimate, StepBreakdown
from llmsim import _wording as wording
from llmsim._point import point_row
from llmsim._report import Block, Bullets, Table
from llmsim._wording import duration, figure
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, PREFILL, Flag


def _report(estimate: Estimate) -> Iterator[Block]:
    yield _point_table(estimate)
    yield f"Bottleneck: {estimate.bottleneck}"
    if estimate.decode_step is not None:
        yield _step_table("Decode step", estimate.decode_step)
    yield _step_table("Prefill step", estimate.prefill_step)
    yield _memory_table(estimate)
    yield Bullets("Assumptions", estimate.assumptions)


def _point_table(estimate: Estimate) -> Table:
    users = f"{estimate.concurrency:,}; each worker decodes {figure(estimate.decode_batch)}"
    if estimate.queued_users >= 0.5:
        users += f"; {figure(estimate.queued_users)} wait in the queue"
    burst = f"{duration(estimate.burst_ttft_ms)} if all users start at once"
    chunk = wording.tokens(estimate.choices["prefill_chunk"])
    cost = estimate.usd_per_m_output_tokens
    rows = {
        "Layout": f"{wording.layout(estimate)}, {estimate.mode}, prefill chunk {chunk}",
        "GPUs": wording.gpu_arithmetic(estimate),
        "Prefill system": estimate.choices.get("prefill_system", ""),
        "Users": users,
        "TTFT": f"{duration(estimate.ttft_ms)}; {burst}",
        "KV transfer": duration(estimate.kv_transfer_ms),
        "TPOT": "undefined with one output token"
        if estimate.tpot_ms is None
        else f"{duration(estimate.tpot_ms)}, or {figure(estimate.tok_s_per_user)} tok/s/user",
        "Throughput": f"{figure(estimate.output_tok_s_per_gpu)} tok/s/GPU; "
        f"{figure(estimate.requests_per_s)} requests/s in all",
        "Cost": "no price is known"
        if cost is None
        else f"${figure(cost)} per million output tokens",
    }
    lengths = wording.lengths(estimate.isl, estimate.osl)
    title = f"{estimate.model} on {estimate.system} with {estimate.engine}, {lengths}"
    return Table(title, ("", ""), "<~", [row for row in rows.items() if row[1]])


def _step_table(name: str, step: StepBreakdown) -> Table:
    total = sum(operator.time_ms for operator in step.operators)
    rows = [
        (
            operator.name,
            f"{operator.time_ms:,.3f}",
            f"{operator.time_ms / total:.1%}" if total else "",
            f"{operator.speed_of_light_ms:,.3f}",
            operator.bound,
        )
        for operator in step.operators
    ]
    loads = {"prompt tokens": step.prefill_tokens, "sequences decoding": step.decode_sequences}
    load = ", ".join(f"{figure(count)} {what}" for what, count in loads.items() if count)
    overlap = total > 1.005 * step.time_ms
    return Table(
        f"{name}: {duration(step.time_ms)} ({load} on each attention rank)",
        ("operator", "ms", "share", "ms at speed of light", "bound by"),
        "~>>><",
        rows,
        note=f"Operators overlap: they sum to {duration(total)}." if overlap else "",
    )


def _memory_table(estimate: Estimate) -> Table:
    accounts = {"": estimate.memory}
    if estimate.prefill_memory is not None:
        accounts = {"prefill": estimate.prefill_memory, "decode": estimate.memory}
    parts = {
        "Weights": "weight_bytes",
        "Activations": "activation_bytes",
        "Runtime": "runtime_bytes",
        "KV pool": "kv_pool_bytes",
        "Unused": "unused_bytes",
        "Capacity": "capacity_bytes",
    }
    columns = [
        [
            *(f"{getattr(account, key) / 1e9:,.2f} GB" for key in parts.values()),
            wording.size(account.kv_bytes_per_sequence),
            f"{account.max_sequences:,}",
            wording.size(account.worker_weight_bytes),
        ]
        for account in accounts.values()
    ]
    names = (*parts, "KV for one sequence", "Sequences that a worker admits", "A worker's weights")
    return Table(
        "Memory of the fullest GPU (GB is 10^9 bytes)",
        ("", *accounts),
        "<" + ">" * len(accounts),
        list(zip(names, *columns, strict=True)),
    )


COMMAND = Command(
    llmsim.estimate,
    examples=(
        "llmsim estimate --model llama-3.3-70b --system h200-sxm --isl 1k --osl 1k --tp 4",
        "# A degree that is left out is 1, and so is --concurrency.\n"
        "  llmsim estimate --model qwen3-32b --system h200-sxm --isl 4k --osl 500 --tp 2 \\\n"
        "    --prefill-tp 1 --prefill-dp 3 --concurrency 64 --set gpu.hbm_bandwidth=9.6TB/s",
    ),
    rows=lambda estimate: [point_row(estimate)],
    report=_report,
    flags={
        "mode": Flag(PREFILL, "MODE", "aggregated, or disaggregated, which any flag below implies"),
        "dot": Flag(OUTPUT, "FILE", "save the cost graph of a decode step as Graphviz DOT"),
    },
)
