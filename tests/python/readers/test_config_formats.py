"""Mixed quantisation, and what is refused because it is not understood."""

import pytest
from config_samples import COMPRESSED, DENSE, LATENT, ROUTED, summary_of, written

import llmsim
from llmsim.cli import main

FP8_BLOCK = {"quant_method": "fp8", "weight_block_size": [128, 128]}
NVFP4 = {"quant_algo": "NVFP4", "group_size": 16}
BLOCK_BITS = 8 + 32 / 128**2
# The values of one layer of ROUTED.
ATTENTION, EXPERT = 2 * 256 * 256 + 2 * 256 * 128, 3 * 256 * 128
EXPERTS = {f"layers.{n}.ffn.experts": NVFP4 for n in range(4)}
OVER_FP8 = [(4 * 8 * EXPERT, 4.5), (4 * (ATTENTION + EXPERT), BLOCK_BITS)]


def mixed(layers, **more):
    return {"quant_algo": "MIXED_PRECISION", "quantized_layers": layers, **more}


def groups(**by_format):
    types = {"fp8": {"num_bits": 8}, "nvfp4": {"num_bits": 4, "group_size": 16}}
    return {
        "quant_method": "compressed-tensors",
        "config_groups": {
            name: {"targets": targets, "weights": types[name] | {"type": "float"}}
            for name, targets in by_format.items()
        },
    }


def each_expert(numbers, algorithm):
    return {
        f"language_model.model.layers.1.block_sparse_moe.experts.{n}.{matrix}": algorithm
        for n in numbers
        for matrix in ("w1", "w2", "w3")
    }


# The config's own, that of hf_quant_config.json, and the values that are narrow, with their bits.
CASES = {
    "ModelOpt beside FP8": (
        FP8_BLOCK,
        mixed(EXPERTS, exclude_modules=["*.attn.*", "head"]),
        OVER_FP8,
    ),
    "ModelOpt inside FP8": (
        FP8_BLOCK | mixed(EXPERTS, ignore=["*.attn.*", "mtp.*"]),
        None,
        OVER_FP8,
    ),
    "experts one by one": (
        mixed(each_expert(range(5), NVFP4) | each_expert([6], {"quant_algo": "FP8"})),
        None,
        [(5 * EXPERT, 4.5), (EXPERT, 8)],
    ),
    "a layer left out": (
        None,
        NVFP4 | {"exclude_modules": ["model.layers.0*", "model.layers.4*"]},
        [(3 * (ATTENTION + 9 * EXPERT), 4.5)],
    ),
    "groups and the head": (
        groups(
            fp8=["re:.*attn.*(q|k|v)_proj$", "lm_head"], nvfp4=["re:.*experts\\.\\d+\\.down_proj"]
        ),
        None,
        [(4 * (ATTENTION - 256 * 256) + 256 * 1000, 8), (4 * 8 * EXPERT / 3, 4.5)],
    ),
    "stacked experts": (
        groups(nvfp4=["re:.*mlp\\.experts\\.gate_up_proj$"]),
        None,
        [(4 * 8 * EXPERT * 2 / 3, 4.5)],
    ),
    "the experts' own format": (
        FP8_BLOCK | {"expert_dtype": "fp4"},
        None,
        [(4 * 8 * EXPERT, 4.25), (4 * (ATTENTION + EXPERT), BLOCK_BITS)],
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CASES)
def test_each_matrix_has_the_bytes_of_its_own_format(tmp_path, name):
    own, beside, narrow = CASES[name]
    saved = tmp_path / "saved.yaml"
    found = summary_of(
        tmp_path / "m", ROUTED | {"quantization_config": own}, beside, save_model=saved
    )
    expected = 2 * found.total_params - sum(values * (16 - bits) / 8 for values, bits in narrow)
    assert found.weight_bytes == pytest.approx(expected, abs=1)
    assert llmsim.model(saved).weight_bytes == found.weight_bytes
    wide = llmsim.model(saved, dense_weights="bf16", expert_weights="int8")
    assert wide.weight_bytes == 2 * found.total_params - 4 * 8 * EXPERT


def test_linear_layers_answer_to_the_name_of_attention_where_they_have_it(tmp_path):
    delta = {"kda_layers": [1, 2, 3], "num_heads": 2, "head_dim": 32}
    scheme = groups(nvfp4=["Linear"]) | {"ignore": ["re:.*self_attn.*"]}
    config = LATENT | {"linear_attn_config": delta, "quantization_config": scheme}
    formats = summary_of(tmp_path, config).precision
    assert (formats.attention, formats.experts) == ("bf16", "nvfp4")


def test_expert_dtype_stands_outside_the_quantisation_config(tmp_path):
    config = COMPRESSED | {"expert_dtype": "fp4", "quantization_config": FP8_BLOCK}
    formats = summary_of(tmp_path, config).precision
    assert (formats.shared_experts, formats.experts) == ("fp8-block", "mxfp4")


def test_twenty_thousand_matrices_are_read(tmp_path):
    layers = {
        f"model.layers.{layer}.mlp.experts.{n}.{matrix}_proj": NVFP4
        for layer in range(28)
        for n in range(256)
        for matrix in ("gate", "up", "down")
    }
    config = ROUTED | {"num_hidden_layers": 28, "n_routed_experts": 256}
    found = summary_of(tmp_path, config, mixed(layers))
    assert found.weight_bytes == 2 * found.total_params - 28 * 256 * EXPERT * 11.5 / 8


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"kv_fold": 2, "loop_count": 3}, ["kv_fold", "loop_count"]),
        ({"per_layer_config": {"0": {"skip": ["mlp"]}}}, ["skip"]),
        ({"vision_config": {"backbone": "convnet"}}, ["vision_config"]),
        ({"mlp_layer_types": ["dense", "sparse", "sparse", "folded"]}, ["mlp_layer_types"]),
        ({"expert_dtype": "ternary"}, ["expert_dtype"]),
        ({"quantization_config": {"quant_method": "aqlm"}, "novel": 1}, ["quant_method", "novel"]),
        (
            {
                "quantization_config": mixed(
                    {"layers.0.router_bank.x": NVFP4, "layers.0.bank": NVFP4}
                )
            },
            ["layers.0.bank"],
        ),
        ({"quantization_config": mixed({"layers.9.mlp.experts": NVFP4})}, ["quantized_layers"]),
        ({"quantization_config": groups(fp8=["re:.*token_mixer.*"])}, ["targets"]),
        (
            {"quantization_config": FP8_BLOCK | {"ignored_layers": ["*.token_mixer"]}},
            ["ignored_layers"],
        ),
    ],
)
def test_what_is_not_understood_is_refused_at_once_until_it_is_passed_over(
    tmp_path, capsys, keys, named
):
    line = ["model", str(written(tmp_path, ROUTED | keys))]
    assert main(line) == 2
    refused = capsys.readouterr()
    assert refused.out == ""
    assert all(f"'{key}'" in refused.err for key in named) and "config.json" in refused.err
    passed = [word for key in named for word in ("--ignore-key", key)]
    assert main(line + passed[:-2]) == 2
    assert main(line + passed) == 0
    assert "passed over" in capsys.readouterr().err


@pytest.mark.filterwarnings("error")
def test_what_cannot_change_the_cost_passes_in_silence(tmp_path):
    spared = ["lm_head", "re:.*mlp.gate$", "visual.*", "*.input_layernorm", "re:.*linear_attn.*"]
    keys = {
        "my_token_id": 7,
        "attn_dropout": 0.1,
        "new_rope_theta": 5,
        "enable_magic": False,
        "x": None,
    }
    config = ROUTED | keys | {"quantization_config": FP8_BLOCK | {"ignored_layers": spared}}
    assert summary_of(tmp_path, config).precision.attention == "fp8-block"


@pytest.mark.filterwarnings("ignore:.*passed over")
@pytest.mark.parametrize(
    "line",
    [
        "estimate {serving}",
        "estimate {serving} --model qwen3-4b --draft-model m --draft-tokens 2 --accepted-tokens 2",
        "frontier {serving} --gpus 1",
        "plan {serving} --requests-per-s 1",
        "replay {serving} --requests-per-s 1 --requests 5",
        "sensitivity {serving} --gpus 1",
        "train --model m --system h200-sxm --gpus 1 --seq-len 64 --global-batch 2",
        "compare s.yaml s.yaml",
        "report s.yaml --output page.html",
        "validate cases.csv",
    ],
)
def test_every_command_can_pass_over_a_key(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "m", DENSE | {"kv_fold": 2})
    (tmp_path / "s.yaml").write_text(
        "version: 1\nmodel: ./m\nsystem: h200-sxm\nisl: 8\nosl: 8\ngpus: 1\n"
    )
    (tmp_path / "cases.csv").write_text(
        "model,system,isl,osl,concurrency,measured_tpot_ms\n./m,h200-sxm,8,8,1,2\n"
    )
    words = line.format(serving="--model m --system h200-sxm --isl 8 --osl 8").split()
    assert main(words) == 2
    assert main([*words, "--ignore-key", "kv_fold"]) == 0


@pytest.mark.filterwarnings("ignore:.*passed over")
def test_a_file_can_pass_over_a_key(tmp_path):
    folder = written(tmp_path / "m", DENSE | {"kv_fold": 2})
    (tmp_path / "mine.yaml").write_text(
        "version: 1\nextends: m/config.json\nignore_keys: [kv_fold]\n"
    )
    (tmp_path / "typed.yaml").write_text("version: 1\nmodel: ./m\nignore_key: kv_fold\n")
    size = llmsim.model(
        folder, ignore_key="kv_fold", save_scenario=tmp_path / "saved.yaml"
    ).total_params
    assert llmsim.model(tmp_path / "mine.yaml").total_params == size
    for name in ("saved.yaml", "typed.yaml"):
        assert llmsim.model(scenario=tmp_path / name).total_params == size
