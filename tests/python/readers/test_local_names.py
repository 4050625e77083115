"""A catalogue name never hides a user's entry, nor a user's entry what a built-in file means."""

import json
from pathlib import Path

import pandas
import pytest

import llmsim

LENGTHS = {"isl": 64, "osl": 8}
BUILT_IN_LAYERS = 32  # Of Llama 3.1 8B, by its model card.


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"version: 1\n{text}\n")


def three_layers(name):
    Path(name).mkdir(parents=True)
    shape = {"hidden_size": 512, "intermediate_size": 2048, "num_attention_heads": 8}
    config = {"model_type": "llama", "num_hidden_layers": 3, "vocab_size": 1000, **shape}
    Path(name, "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("name", ["llama-3.1-8b", "Llama-3.1-8B", "LLAMA_3.1_8B"])
def test_a_model_folder_wins_wherever_it_is_named(name):
    three_layers(name)
    write("child.yaml", f"extends: {name}")
    write("ask.yaml", f"model: {name}")
    assert llmsim.model(name).layers == 3
    assert llmsim.model("child.yaml").layers == 3
    assert llmsim.model(scenario="ask.yaml").layers == 3
    assert llmsim.model(scenario="keynote-h200", set={"scenario.model": name}).layers == 3
    assert llmsim.model(f"catalogue:{name}").layers == BUILT_IN_LAYERS

    models = {"model": [name, f"./{name}", f"catalogue:{name}"]}
    rows = pandas.DataFrame(models).assign(system="h200-sxm", concurrency=1, **LENGTHS)
    bare, local, built_in = llmsim.predict(rows).to_pandas()["predicted_tpot_ms"]
    assert bare == local < built_in


def test_a_folder_in_another_letter_case_is_named_beside_the_built_in_one():
    three_layers("Llama-3.1-8B")
    write("child.yaml", "extends: llama-3.1-8b")
    for reference in ("llama-3.1-8b", "child.yaml"):
        with pytest.raises(
            llmsim.InputError, match=r"\./Llama-3.1-8B or .* catalogue:llama-3.1-8b"
        ):
            llmsim.model(reference)


def test_a_name_in_a_file_is_sought_beside_that_file_only():
    three_layers("a/llama-3.1-8b")
    three_layers("qwen3-8b")
    write("a/near.yaml", "model: llama-3.1-8b")
    write("a/far.yaml", "model: qwen3-8b")
    write("a/child.yaml", "extends: qwen3-8b")
    assert llmsim.model(scenario="a/near.yaml").layers == 3
    assert llmsim.model(scenario="a/far.yaml").layers == 36
    assert llmsim.model("a/child.yaml").layers == 36


def test_a_saved_scenario_means_the_same_in_its_own_folder():
    three_layers("a/llama-3.1-8b")
    llmsim.model("llama-3.1-8b", save_scenario="a/ask.yaml")
    assert llmsim.model(scenario="a/ask.yaml").layers == BUILT_IN_LAYERS


def test_a_folder_that_can_be_no_entry_hides_nothing():
    for name in ("llama-3.1-8b", "vllm", "H200-SXM"):
        Path(name).mkdir()
    assert llmsim.estimate("llama-3.1-8b", "h200-sxm", engine="vllm", **LENGTHS).engine == "vllm"


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("h200-sxm", {}),
        ("H100", {"prefill_system": "H100"}),
        ("vllm", {"engine": "vllm"}),
        ("sglang", {"set": "system.engine=sglang"}),
        ("neocloud", {"owner": "neocloud"}),
        ("keynote-h200", {"scenario": "keynote-h200"}),
    ],
)
def test_a_file_of_any_kind_wins(name, keywords):
    write(name, "only_mine_has: this")
    with pytest.raises(llmsim.InputError, match=f"{name}:2"):
        llmsim.estimate("llama-3.1-8b", "h200-sxm", **LENGTHS, **keywords)


def test_a_study_file_wins():
    write("keynote", "only_mine_has: this")
    with pytest.raises(llmsim.InputError, match="keynote:2"):
        llmsim.study("keynote")


def test_a_file_may_extend_the_entry_that_it_is_named_after():
    write("h200-sxm", "extends: h200-sxm\ncosts: {usd_per_gpu_hour: 7}")
    assert llmsim.tco("h200-sxm", set={"costs.utilisation": 1}).usd_per_gpu_hour == 7


def test_built_in_files_never_refer_to_a_users():
    def answers():
        return (
            llmsim.estimate("llama-3.1-8b", "h200-sxm", **LENGTHS),
            llmsim.model(scenario="keynote-h200"),
            llmsim.tco(scenario="keynote-b200"),
            llmsim.cluster.expect("h200-sxm"),
        )

    before = answers()
    for name in ("llama-2-7b", "llama-3.3-70b", before[1].model):
        three_layers(name)
    hardware = ("h200", "b200", "b200-sxm", "h100-sxm", "trtllm", "hyperscaler")
    for name in (*hardware, "_fitted", "_any", "keynote-gb200"):
        write(name, "only_mine_has: this")
    assert answers() == before
