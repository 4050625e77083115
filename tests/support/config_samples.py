"""Small configs with the keys of released ones."""

import json

import llmsim

DENSE = {
    "model_type": "llama",
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 64,
    "num_hidden_layers": 4,
    "vocab_size": 1000,
}
ROUTED = DENSE | {
    "n_routed_experts": 8,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 128,
    "n_shared_experts": 1,
}
LATENT = ROUTED | {
    "q_lora_rank": 96,
    "kv_lora_rank": 128,
    "qk_nope_head_dim": 32,
    "qk_rope_head_dim": 16,
    "v_head_dim": 32,
}
INDEXED = {"index_n_heads": 2, "index_head_dim": 128, "index_topk": 64}
COMPRESSED = (
    ROUTED
    | INDEXED
    | {
        "model_type": "deepseek_v4",
        "num_key_value_heads": 1,
        "head_dim": 512,
        "qk_rope_head_dim": 64,
        "q_lora_rank": 96,
        "o_groups": 2,
        "o_lora_rank": 32,
        "sliding_window": 16,
        "compress_ratios": [0, 4, 128, 4, 0],
    }
)
del COMPRESSED["intermediate_size"]


def written(folder, config, beside=None):
    """The folder, with the config and an hf_quant_config.json if that has any keys."""
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    if beside:
        (folder / "hf_quant_config.json").write_text(json.dumps({"quantization": beside}))
    return folder


def summary_of(folder, config, beside=None, **more):
    return llmsim.model(written(folder, config, beside), **{"context": 1024} | more)
