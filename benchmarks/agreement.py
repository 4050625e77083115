"""Sets replays of steady closed loops beside the closed form, and lists those that differ.

Run it with `./dev bench agreement`. docs/accuracy.md has the result.
"""

from itertools import product
from typing import Any

from timing import print_table

import llmsim

TOLERANCE = 0.1
LENGTH_SPREAD = 0.1  # About that of InferenceMAX's client. Equal lengths would keep users in step.

DEPLOYMENTS: list[tuple[str, str, dict[str, Any]]] = [
    ("llama-3.1-8b", "h100-sxm", {}),
    ("llama-3.3-70b", "h200-sxm", {"weights": "fp8", "tp": 4}),
    ("llama-3.3-70b", "b200-sxm", {"weights": "fp8", "tp": 2, "pp": 2}),
    ("llama-3.3-70b", "h100-sxm", {"engine": "vllm", "tp": 8}),
    ("llama-3.3-70b", "h200-sxm", {"weights": "fp8", "tp": 4, "prefill_tp": 2, "prefill_dp": 2}),
    ("llama-3.3-70b", "h100-sxm", {"engine": "vllm", "weights": "fp8", "tp": 2}),  # It pre-empts.
    ("llama-3.3-70b", "h100-sxm", {"engine": "sglang", "weights": "fp8", "tp": 4}),
    ("qwen3-32b", "h200-sxm", {"tp": 2, "dp": 2}),
    ("gpt-oss-120b", "b200-sxm", {"tp": 2}),
    ("deepseek-r1", "b200-sxm", {"tp": 8, "ep": 8}),
    ("deepseek-r1", "b200-sxm", {"engine": "sglang", "tp": 8}),
    ("deepseek-r1", "b200-sxm", {"attention_dp": 8, "ep": 8}),
]
LENGTHS = [(1024, 1024), (8192, 1024), (2048, 128), (512, 4096)]
USERS = [1, 16, 128, 512]


def gaps(model: str, system: str, users: int, case: dict[str, Any]) -> list[float]:
    """The replay's TPOT and throughput over the closed form's, less 1."""
    point = llmsim.estimate(model, system, concurrency=users, **case)
    seen = llmsim.replay(
        model=model,
        system=system,
        concurrency=users,
        requests=max(200, 40 * users),
        length_spread=LENGTH_SPREAD,
        **case,
    )
    assert seen.tpot_ms and point.tpot_ms
    return [
        seen.tpot_ms.mean / point.tpot_ms - 1,
        seen.output_tok_s_per_gpu / point.output_tok_s_per_gpu - 1,
    ]


def main() -> None:
    cases = list(product(DEPLOYMENTS, LENGTHS, USERS))
    misses = []
    for (model, system, flags), (isl, osl), users in cases:
        found = gaps(model, system, users, {**flags, "isl": isl, "osl": osl})
        if max(map(abs, found)) > TOLERANCE:
            name = " ".join([model, system, *(f"{key}={value}" for key, value in flags.items())])
            misses.append([name, f"{isl}, {osl}", str(users), *(f"{gap:+.1%}" for gap in found)])
    print_table(["Deployment", "Tokens in, out", "Users", "TPOT", "Throughput"], misses)
    print(f"{len(cases) - len(misses)} of {len(cases)} cases agree within {TOLERANCE:.0%}.")


if __name__ == "__main__":
    main()
