"""Layers that differ, share or compress: their bytes by hand, and their time."""

import random

import pytest
from config_samples import COMPRESSED, DENSE, INDEXED, LATENT, ROUTED, summary_of, written

import llmsim

pytestmark = pytest.mark.filterwarnings("error")
LOCAL, GLOBAL = "sliding_attention", "full_attention"
WINDOWED = {"layer_types": [LOCAL, GLOBAL, LOCAL, GLOBAL], "sliding_window": 16}
GEMMA = (
    DENSE
    | WINDOWED
    | {"model_type": "gemma4_text", "global_head_dim": 128, "hidden_size_per_layer_input": 0}
)
DELTA = {"kda_layers": [1, 2, 3], "full_attn_layers": [4], "num_heads": 2, "head_dim": 32}
SPARSE = {
    "sparse_num_index_heads": 2,
    "sparse_index_dim": 32,
    "sparse_topk_blocks": 2,
    "sparse_block_size": 16,
    "sparse_attention_freq": [0, 1, 1, 1],
}

# Values in the cache of 1,024 tokens.
CACHES = {
    "compressed": (COMPRESSED, 4 * 16 * 512 + 2 * 256 * (512 + 128) + 8 * 512),
    "compressed, as transformers saves it": (
        COMPRESSED
        | {
            "compress_ratios": None,
            "layer_types": [
                LOCAL,
                *["compressed_sparse_attention"] * 2,
                "heavily_compressed_attention",
            ],
        },
        4 * 16 * 512 + 2 * 256 * (512 + 128) + 8 * 512,
    ),
    "a pattern with shapes of its own": (
        DENSE
        | {
            "hybrid_layer_pattern": [0, 1, 1, 1],
            "sliding_window": 16,
            "attention_chunk_size": 16,
            "v_head_dim": 32,
            "swa_num_key_value_heads": 4,
            "swa_v_head_dim": 16,
        },
        1024 * 2 * (64 + 32) + 3 * 16 * 4 * (64 + 16),
    ),
    "a shared cache": (GEMMA | {"num_kv_shared_layers": 2}, 2 * 2 * (16 * 64 + 1024 * 128)),
    "per_layer_config": (
        DENSE | {"per_layer_config": {"01": {"num_key_value_heads": 1, "head_dim": 32}}},
        1024 * 2 * (3 * 2 * 64 + 32),
    ),
    "a list with prediction layers": (
        DENSE
        | {
            "num_nextn_predict_layers": 2,
            "sliding_window": 16,
            "layer_types": [GLOBAL, *[LOCAL] * 5],
            "attention_other_setting": {"num_attention_heads": 8, "num_attention_groups": 4},
        },
        2 * 64 * (1024 * 2 + 3 * 16 * 4),
    ),
    "a windowed latent": (LATENT | WINDOWED, 2 * (1024 + 16) * 144),
    "two attentions a layer": (
        LATENT | {"model_type": "longcat_flash", "num_layers": 3},
        6 * 1024 * 144,
    ),
    "block-sparse": (DENSE | {"sparse_attention_config": SPARSE}, 1024 * (4 * 2 * 2 * 64 + 3 * 32)),
    **{
        f"a shared indexer, by {next(iter(keys))}": (
            LATENT | INDEXED | keys,
            1024 * (4 * 144 + 2 * 128),
        )
        for keys in (
            {"indexer_types": ["full", "shared", "full", "shared"]},
            {"index_topk_pattern": "FSSF"},
            {"index_topk_freq": 3, "index_skip_topk_offset": 1},
        )
    },
}


@pytest.mark.parametrize("name", CACHES)
def test_the_cache_by_hand(tmp_path, name):
    config, values = CACHES[name]
    assert summary_of(tmp_path, config).kv_bytes_per_sequence == 2 * values


@pytest.mark.parametrize("name", CACHES)
def test_a_saved_config_is_the_same_model_and_can_be_served_and_trained(tmp_path, name):
    folder = written(tmp_path / "m", CACHES[name][0])
    assert llmsim.model(folder, save_model=tmp_path / "m.yaml") == llmsim.model(tmp_path / "m.yaml")
    assert llmsim.frontier(folder, "h200-sxm", isl=512, osl=64, gpus=2).best().tpot_ms > 0
    assert 0 < llmsim.train(folder, "h200-sxm", gpus=2, seq_len=512, global_batch=8).best.mfu < 1


@pytest.mark.parametrize(
    ("config", "size"),
    [
        (LATENT, 4 * 1024 * 144),
        (LATENT | INDEXED, 4 * 1024 * ((128 + 4 + 2 * 16) + (128 + 4))),
        (COMPRESSED, (4 * 16 + 2 * 256 + 8) * (448 + 8 + 2 * 64) + 2 * 256 * (128 + 4)),
    ],
)
def test_a_sparse_fp8_cache_has_scales_and_a_16_bit_rotary_part(tmp_path, config, size):
    assert summary_of(tmp_path, config, kv_cache="fp8").kv_bytes_per_sequence == size


@pytest.mark.parametrize(
    ("base", "keys", "more"),
    [
        (ROUTED, {"routed_expert_hidden_size": 64}, 4 * (2 * 256 * 64 - 8 * 3 * 128 * (256 - 64))),
        (ROUTED, {"zero_expert_num": 4}, 4 * 4 * 256),
        (ROUTED, {"moe_layers_enum": "1,2,3"}, 3 * 256 * (512 - 9 * 128) - 8 * 256),
        (LATENT, {"mla_use_output_gate": True}, 4 * 256 * 4 * 32),
        (DENSE, {"use_head_wise_attn_gate": True}, 4 * 256 * 4),
        (GEMMA, {"hidden_size_per_layer_input": 8}, 4 * (1000 * 8 + 3 * 256 * 8 + 256) + 8),
        (GEMMA, {"attention_k_eq_v": True}, -2 * 256 * 2 * 128),
        (
            GEMMA,
            {"num_kv_shared_layers": 1, "use_double_wide_mlp": True},
            3 * 256 * 512 - 2 * 256 * 2 * 128 - 128,
        ),
        (DENSE, {"hc_mult": 2}, 8 * (8 * 512 + 8 + 3) + 2 * 512 + 2 + 1),
        (
            LATENT | {"linear_attn_config": DELTA},
            {"linear_attn_config": DELTA | {"use_full_rank_gate": True}},
            3 * (256 * 64 - 256 * 32 - 32 * 64),
        ),
    ],
)
def test_parameters_by_hand(tmp_path, base, keys, more):
    before, after = (summary_of(tmp_path, config).total_params for config in (base, base | keys))
    assert after - before == more


@pytest.mark.parametrize(
    ("name", "parameters", "tolerance"),
    [
        ("deepseek-v4-pro", 1_572_997_179_491, 0),  # By transformers, on the meta device.
        ("kimi-k3", 2.8e12, 0.01),  # The rest are the makers' figures.
        ("deepseek-v3.1", 671e9, 0.001),
        ("qwen3-14b", 14.8e9, 0.005),
        ("mistral-7b", 7.24e9, 0.001),
        ("gemma-3-12b", 1_012e6 + 10_759e6, 0.001),
    ],
)
def test_the_catalogue_has_the_published_sizes(name, parameters, tolerance):
    assert llmsim.model(name).total_params == pytest.approx(parameters, rel=tolerance)


def operator_ms(model, name, **question):
    step = llmsim.estimate(model, "h200-sxm", osl=2, engine="roofline", **question).decode_step
    return sum(each.time_ms for each in step.operators if each.name == name), step.decode_sequences


def test_compressed_attention_reads_its_window_and_what_it_picks(tmp_path):
    ms, users = operator_ms(written(tmp_path, COMPRESSED), "decode attention", isl=2**17)
    vectors = 4 * 16 + 2 * 64 + 2**17 / 128
    queries = 4 * 4 * 2  # Four layers of four heads, in and out.
    assert ms == pytest.approx(1e3 * users * (vectors + queries) * 1024 / (0.85 * 4.8e12), rel=0.01)


def test_sharing_saves_the_indexers_time_but_not_the_reading_of_a_cache(tmp_path):
    def ms(config, name):
        return operator_ms(written(tmp_path, config), name, isl=8192)[0]

    halved = ms(LATENT | INDEXED | {"index_topk_pattern": "FSFS"}, "indexer")
    assert halved == pytest.approx(ms(LATENT | INDEXED, "indexer") / 2)
    shared = ms(GEMMA | {"num_kv_shared_layers": 2}, "decode attention")
    assert shared == pytest.approx(ms(GEMMA, "decode attention"))


def test_latent_experts_send_and_read_less(tmp_path):
    def ms(config, name):
        layout = {"attention_dp": 4, "ep": 4, "concurrency": 2048}
        free = {"engine.roofline.collective_latency": "0 us", "system.scale_up.latency": "0 us"}
        return operator_ms(written(tmp_path, config), name, isl=8, set=free, **layout)[0]

    for name in ("expert combine", "routed experts"):
        assert ms(ROUTED | {"moe_latent_size": 64}, name) == pytest.approx(ms(ROUTED, name) / 4)


def test_the_cache_never_shrinks_as_the_context_grows(tmp_path):
    chance = random.Random(13)
    for config, _ in CACHES.values():
        contexts = sorted(chance.randrange(1, 5000) for _ in range(3))
        sizes = [summary_of(tmp_path, config, context=n).kv_bytes_per_sequence for n in contexts]
        assert sizes == sorted(sizes)


def test_a_vision_tower_takes_memory_and_is_no_parameter(tmp_path):
    tower = {"hidden_size": 128, "num_hidden_layers": 3, "intermediate_size": 256, "patch_size": 4}
    size = 2 * (3 * (4 * 128 * 128 + 2 * 128 * 256) + 3 * 16 * 128 + 128 * 256)
    plain = written(tmp_path / "plain", DENSE)
    seeing = written(tmp_path / "seeing", {"text_config": DENSE, "vision_config": tower})
    assert llmsim.model(seeing).total_params == llmsim.model(plain).total_params
    assert llmsim.model(seeing).tower_bytes == size
    without, loaded = (
        llmsim.estimate(each, "h200-sxm", isl=8, osl=8).memory for each in (plain, seeing)
    )
    assert loaded.weight_bytes - without.weight_bytes == size
