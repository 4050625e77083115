"""Memory as engines take it: by hand, and against the start-up logs of public runs."""

import csv
import statistics
from pathlib import Path

import pytest

import llmsim

SHARED = Path(__file__).resolve().parents[4] / "shared"
GIB, MIB = 2**30, 2**20
H100 = 81559 * MIB
SYSTEMS = {
    "H100 80GB": "h100-sxm",
    "H200": "h200-sxm",
    "B200": "b200-sxm",
    "A100 80GB": "a100-sxm",
    "A100 40GB": "a100-sxm-40gb",
}


def memory(model="llama-3.1-8b", system="h100-sxm", fraction=None, **more):
    changes = {"engine.serving.memory_fraction": fraction} if fraction else {}
    return llmsim.estimate(model, system, isl=512, osl=128, set=changes, **more).memory


def test_vllm_takes_its_fraction_less_weights_and_the_samplers_peak():
    found = memory(engine="vllm", as_of="2025-10", fraction=0.8)
    sampler = 1024 * 128256 * 38.8
    assert found.kv_pool_bytes == pytest.approx(0.8 * (H100 - GIB) - found.weight_bytes - sampler)


def test_a_full_gpu_gets_a_lower_batch_limit_and_a_command_that_says_so():
    question = {"engine": "vllm", "as_of": "2025-10", "isl": 16, "osl": 16, "concurrency": 1024}
    found = llmsim.estimate("gpt-oss-120b", "h100-sxm", **question, launch="vllm")
    assert found.memory.activation_bytes == pytest.approx(found.memory.kv_pool_bytes)
    most = found.memory.activation_bytes // (201088 * 38.8)
    assert f"--max-num-seqs {most:.0f} " in found.launch.command


def test_vllms_defaults_follow_the_release_and_the_gpu():
    assert memory(engine="vllm").unused_bytes == 0
    assert memory(engine="vllm", as_of="2026-07").unused_bytes == pytest.approx(0.08 * (H100 - GIB))
    for system, most in {"h100-sxm": 1024, "a100-sxm": 256, "tpu-v5e": 256}.items():
        assert memory("llama-3.2-1b", system, engine="vllm").max_sequences == most


def test_sglangs_fraction_leaves_activations_outside():
    found = memory(engine="sglang", fraction=0.9)
    assert found.kv_pool_bytes == pytest.approx(0.9 * (H100 - GIB) - found.weight_bytes)


@pytest.mark.parametrize(
    ("chunk", "headroom"), [(512, 10 * GIB), (8192, 2.5 * GIB + 8192 * 1.5 * MIB)]
)
def test_sglang_derives_its_own_fraction(chunk, headroom):
    found = memory(engine="sglang", prefill_chunk=chunk)
    assert found.kv_pool_bytes + found.weight_bytes == pytest.approx(
        (1 - headroom / H100) * (H100 - GIB)
    )


def test_mxfp4_experts_are_padded_as_vllm_logs_them():
    loaded = memory("gpt-oss-120b", engine="vllm").weight_bytes
    assert loaded / GIB == pytest.approx(
        64.38, rel=0.005
    )  # github.com/llm-d-incubation/llm-d-planner


def pool_error(row):
    """Predicted less printed, in GiB."""
    split = row["weights"].startswith("int4")
    found = memory(
        SHARED / row["config"],
        SYSTEMS[row["gpu"]],
        row["memory_fraction"],
        weights="bf16" if split else row["weights"],
        expert_weights=row["weights"].split()[0] if split else None,
        kv_cache=row["kv_type"],
        as_of=row["month"],
        prefill_chunk=row["prefill_chunk"] or None,
        **{key: row[key] for key in ("engine", "tp", "pp")},
    )
    return found.kv_pool_bytes / GIB - float(row["kv_pool_gib"])


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared/measurements/kv-capacity.csv")
def test_pools_match_the_start_up_logs():
    with (SHARED / "measurements" / "kv-capacity.csv").open() as file:
        errors = [pool_error(row) for row in csv.DictReader(file)]
    print(f"median {statistics.median(map(abs, errors)):.2f} GiB:", [round(e, 1) for e in errors])
    assert statistics.median(map(abs, errors)) <= 1.2
    assert max(errors) <= 4
