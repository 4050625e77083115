"""What does Blackwell give over Hopper, per GPU and per dollar? See docs/blackwell-tco.md."""

import contextlib

import llmsim

BLACKWELL = ["b100-sxm", "b200-sxm", "gb200-nvl72"]
SYSTEMS = ["h100-sxm", "h200-sxm", *BLACKWELL, "a100-sxm", "mi300x", "mi355x", "gaudi2", "tpu-v5e"]
SMALL, LARGE = "llama-3.1-8b", "gpt-moe-1.8t"
SERVICE = {"isl": "4k", "osl": 512, "max_ttft": "5s", "kv_cache": "fp8", "gpus": 72}
GPT_4_TURBO = {"input_price": 10, "output_price": 30}  # Dollars a million tokens, April 2024.
COSTS = {system: llmsim.tco(system) for system in SYSTEMS}


def serve(model, system, weights, tok_s_per_user):
    """The best point within the limits, or None."""
    with contextlib.suppress(llmsim.InfeasibleError):
        limits = SERVICE | GPT_4_TURBO | {"min_tok_s_per_user": tok_s_per_user}
        return llmsim.frontier(model, system, weights=weights, **limits).best()
    return None


def train(model, system, gpus, global_batch):
    """Tokens a second for each GPU in the best layout, or None."""
    with contextlib.suppress(llmsim.InfeasibleError):
        job = {"gpus": gpus, "global_batch": global_batch, "seq_len": "8k", "precision": "fp8"}
        return llmsim.train(model, system, **job).best.tok_s_per_gpu
    return None


def name(system, weights="fp8"):
    estimate = " (price is an estimate)" if COSTS[system].price_estimated else ""
    return system + (", FP4" if weights == "fp4" else "") + estimate


def compared(system, rate, h100_rate):
    """Throughput, its ratio to H100's, and that ratio for a dollar."""
    if rate is None:
        return ["none", "", ""]
    dearer = COSTS[system].usd_per_gpu_hour / COSTS["h100-sxm"].usd_per_gpu_hour
    return [f"{rate:,.0f}", f"{rate / h100_rate:.2f}x", f"{rate / h100_rate / dearer:.2f}x"]


def print_table(headers, rows):
    for cells in (headers, ["---"] + ["---:"] * (len(headers) - 1), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def print_comparison(rates):
    """From the small and the large model's throughput, by system and weights."""
    h100 = rates["h100-sxm", "fp8"]
    ratios = ["over H100", "per dollar"]
    print_table(
        ["System", "$/GPU-hour", "8B tok/s/GPU", *ratios, "1.8T tok/s/GPU", *ratios],
        [
            [
                name(system, weights),
                f"{COSTS[system].usd_per_gpu_hour:.2f}",
                *compared(system, small, h100[0]),
                *compared(system, large, h100[1]),
            ]
            for (system, weights), (small, large) in rates.items()
        ],
    )


cases = [(system, "fp8") for system in SYSTEMS] + [(system, "fp4") for system in BLACKWELL]
points = {case: (serve(SMALL, *case, 50), serve(LARGE, *case, 20)) for case in cases}
print_comparison({case: [p and p.output_tok_s_per_gpu for p in points[case]] for case in cases})
print_comparison(
    {(s, "fp8"): (train(SMALL, s, 64, 512), train(LARGE, s, 8192, 4096)) for s in SYSTEMS}
)
print_table(
    ["System", "$/M output tokens", "Revenue", "Cost", "Profit", "Payback, days"],
    [
        [
            name(*case),
            f"{point.usd_per_m_output_tokens:.2f}",
            f"{point.revenue_usd_per_gpu_hour:.2f}",
            f"{point.cost_usd_per_gpu_hour:.2f}",
            f"{point.profit_usd_per_gpu_hour:.2f}",
            "never" if point.payback_days is None else f"{point.payback_days:,.0f}",
        ]
        for case, (_, point) in points.items()
        if point
    ],
)
