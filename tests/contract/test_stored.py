"""Files in every released version of their format still open, and mean what they meant.

Nothing here rests on a fitted constant, so a new calibration leaves these tests as they are.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx

import llmsim

V1 = Path(__file__).resolve().parents[1] / "stored" / "v1"
SYSTEM = V1 / "system.yaml"


def picked(result, *keys):
    return tuple(getattr(result, key) for key in keys)


def test_gpu_and_system():
    (row,) = llmsim.hardware(SYSTEM).rows
    peaks = [f"{kind}_tflops" for kind in ("bf16", "int8", "fp8", "fp6", "fp4")]
    assert picked(row, *peaks) == approx((1000, 1900, 2000, 2100, 4000))
    assert picked(row, "hbm_gb", "hbm_tb_per_s", "tdp_w", "die_area_mm2") == approx(
        (200, 5, 800, 1000)
    )
    assert picked(row, "system", "scale_up_gpus", "scale_up_gb_per_s") == ("stored-system", 16, 600)


def test_price_and_owner():
    # Free capital, paid down to 20% in 4 years, takes 20% a year. A GPU is rated at 1 kW.
    yearly = {
        "servers": 200_000 * (1 - 0.124) / 4 * 0.2,
        "network": 2190 * 0.2,
        "storage": 1095 * 0.2,
        "facility": 8760 / 10,
        "colocation": 0,
        "electricity": 8760 * 0.5 * 1.2 * 0.1,
        "maintenance": (43_800 + 2190 + 1095) * 0.01,
        "staff": 87.6,
    }
    cost = llmsim.tco(SYSTEM)
    assert cost.lines == approx({line: usd / 8760 / 0.8 for line, usd in yearly.items()})
    assert picked(cost, "rental_usd_per_gpu_hour", "price_estimated") == (3.5, True)
    assert cost.sources["list_usd"] == "Made up"


def test_the_other_ways_to_state_a_price():
    paid, whole = (
        llmsim.tco(SYSTEM, set={"system.costs": V1 / f"price-{way}.yaml"})
        for way in ("paid", "whole")
    )
    assert picked(paid, "owner", "capital_usd_per_gpu") == ("enterprise", 87_600 / 4 + 2190 + 1095)
    assert paid.lines["colocation"] == approx(146 / 730)
    assert whole.usd_per_gpu_hour == approx(2)


def test_model():
    with pytest.warns(UserWarning, match="No such model exists"):
        short, long = (llmsim.model(V1 / "model.yaml", context=size) for size in (1024, 2048))
    assert picked(long, "model", "layers", "source") == ("stored-model", 6, "Made up")
    assert long.precision == llmsim.Precision("bf16", "fp8", "fp8", "mxfp4", "fp8", "fp8")
    # In 3 layers a token skips 6 experts, each of three matrices and their biases.
    assert long.total_params - long.active_params == 3 * 6 * (3 * 1024 * 512 + 2 * 512 + 1024)
    # Past the window, only the latent layers grow: by their latent, rotary and indexer keys. The
    # first and the last have a scale of 4 bytes, and the second stays 16-bit.
    assert long.kv_bytes_per_sequence - short.kv_bytes_per_sequence == 1024 * 3 * (132 + 64 + 36)


def test_engine():
    def estimate(**more):
        return llmsim.estimate("llama-3.1-8b", SYSTEM, isl=100, osl=100, concurrency=200, **more)

    point = estimate()
    assert picked(point, "engine", "queued_users") == ("stored-engine", approx(200 - 48))
    assert point.low_tpot_ms <= point.tpot_ms / 2 and point.high_tpot_ms >= point.tpot_ms * 2
    assert estimate(set={"engine.serving.step_overhead": "1.2 ms"}).tpot_ms == point.tpot_ms


def test_serving_scenario():
    point = llmsim.estimate(scenario=V1 / "serving.yaml")
    assert picked(point, "isl", "osl", "concurrency", "tp", "dp") == (2048, 256, 16, 2, 2)
    assert picked(point, "mode", "gpus") == ("disaggregated", 3 + 2 * 2)
    assert picked(point.precision, "mlp", "kv_cache") == ("fp8", "bf16")
    assert point.choices["prefill_chunk"] == 4096
    assert point.memory.capacity_bytes == 100e9
    assert point.cost_usd_per_gpu_hour == approx(4 / 0.8)
    usd_per_request = (2048 * (0.75 * 0.1 + 0.25 * 0.02) + 256 * 0.4) / 1e6
    assert point.revenue_usd_per_gpu_hour == approx(
        usd_per_request * point.requests_per_s * 3600 / 7
    )


def test_plan_scenario():
    fleet = llmsim.plan(scenario=V1 / "plan.yaml").best
    assert picked(fleet, "peak_requests_per_s", "requests_per_s") == approx((5, 5 * 1.2))
    assert picked(fleet.replay, "max_ttft_ms", "max_tpot_ms") == approx((10_000, 500))


def test_training_scenario():
    run = llmsim.train(scenario=V1 / "training.yaml")
    job = picked(run, "framework", "task", "precision", "seq_len", "global_batch", "tokens")
    assert job == ("megatron", "lora", "fp8", 4096, 64, 1e9)
    assert picked(run.best, "tp", "cp", "pp", "dp", "virtual_stages") == (2, 2, 2, 2, 2)
    assert picked(run.best, "micro_batch", "sharding", "recompute") == (1, "zero1", "full")
    assert run.failures.mtbf_s == approx(16_000 * 3600 / 16)


def test_study():
    step_s = llmsim.train(scenario=V1 / "training.yaml").best.step_s
    study = llmsim.study(V1 / "study.yaml")
    assert picked(study, "name", "notes") == ("stored-study", ("Nothing here was published",))
    assert {row.id: row.simulated for row in study.rows} == approx(
        {
            "price": 8 / 4,
            "minutes": (6400 / 64 * step_s / 60 + 2) * 1.5,
            "tflops": 200 * 64 / step_s / 16,
            "speedup": 2,
            "per-dollar": 2,
        }
    )
    claims = [picked(row, "published", "published_is_limit") for row in study.rows[:2]]
    assert claims == [(3, True), (10, False)]


def test_cluster_runs(tmp_path):
    record = llmsim.cluster.record(V1 / "runs.yaml", db=tmp_path / "history.db")
    assert picked(record, "provider", "cluster", "date") == ("acme", "east", "2026-03-02")
    card = record.scorecard
    assert picked(card, "system", "gpus", "variation", "rejected_runs") == (
        "stored-system",
        32,
        0.02,
        1,
    )
    healthy = {row.metric: row.expected for row in llmsim.cluster.expect(SYSTEM, gpus=32).rows}
    ratios = {axis.name: axis.ratio for axis in card.axes}
    assert ratios["compute"] == approx(min(1, 1000 / healthy["fp8_tflops"]))


def test_history(tmp_path):
    db = tmp_path / "history.db"
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((V1 / "history.sql").read_text(encoding="utf-8"))
    history = llmsim.cluster.history(db=db)
    ranking = [picked(each, "provider", "score") for each in history.ranking]
    assert ranking == [("größe", approx(88.05, abs=0.01)), ("acme", approx(76.58, abs=0.01))]
    (fall,) = history.regressions  # From 1,400 to 700 TFLOP/s.
    assert picked(fall, "cluster", "part", "since", "drop") == (
        "east",
        "compute",
        "2026-05-02",
        0.5,
    )
    assert llmsim.cluster.record(V1 / "runs.yaml", db=db).added
    assert len(llmsim.cluster.history(db=db).records) == 7 + 1


def test_an_owner_in_a_price_file_is_found_beside_it(tmp_path):
    (tmp_path / "prices").mkdir()
    (tmp_path / "prices/us.yaml").write_text("version: 1\nextends: renter\n")
    price = "version: 1\nowner: us.yaml\nrental_usd_per_gpu_hour: 3\n"
    (tmp_path / "prices/ours.yaml").write_text(price)
    (tmp_path / "s.yaml").write_text("version: 1\nextends: h100-sxm\ncosts: prices/ours.yaml\n")
    assert llmsim.tco(tmp_path / "s.yaml").usd_per_gpu_hour == pytest.approx(3)
