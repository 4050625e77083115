"""Each limit of docs/files.md on a file or a search ends in a refusal that names it."""

import json

import pytest

import llmsim
from llmsim._readers import tables as _tables
from llmsim._readers import trace as _trace

SERVED = {"model": "qwen3-4b", "system": "h100", "isl": 64, "osl": 8}
TRAINED = {"model": "deepseek-v3", "system": "gb200", "seq_len": 4096, "global_batch": 720_720}
LAUGHS = "a0: &a0 [ha]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10)
)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (4 << 20), "limit of 4 MiB"),
        (LAUGHS, "too many values, once its aliases are expanded"),
        ("a: " + "[" * 65 + "]" * 65, "deeper than 64 levels"),
        ("a: " + "[" * 100_000, "deeper than 64 levels"),
        ("".join(f"k{n}: 1\n" for n in range(4096)), "more than 4096 keys"),
    ],
    ids=["size", "aliases", "nesting", "endless nesting", "keys"],
)
def test_documents(tmp_path, text, limit):
    (path := tmp_path / "system.yaml").write_text(f"version: 1\nextends: h100\n{text}")
    with pytest.raises(llmsim.InputError, match=limit):
        llmsim.estimate(**SERVED | {"system": path})


def test_a_config_may_be_larger_than_yaml(tmp_path):
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
    config = json.dumps({"model_type": "llama", "num_hidden_layers": 3, "vocab_size": 99} | shape)
    path = tmp_path / "config.json"
    path.write_text(config + " " * (4 << 20))
    assert llmsim.model(path).layers == 3

    path.write_text(config + " " * (32 << 20))
    with pytest.raises(llmsim.InputError, match="limit of 32 MiB"):
        llmsim.estimate(**SERVED | {"model": path})
    path.write_text('{"a": [' + "1," * (4 << 20) + "1]}")
    with pytest.raises(llmsim.InputError, match="too many values"):
        llmsim.estimate(**SERVED | {"model": path})


def test_a_chain_of_files(tmp_path):
    for n in range(33):
        parent = f"{n - 1}.yaml" if n else "h100"
        (tmp_path / f"{n}.yaml").write_text(f"version: 1\nextends: {parent}\n")
    with pytest.raises(llmsim.InputError, match="more than 32 files"):
        llmsim.estimate(**SERVED | {"system": tmp_path / "32.yaml"})


@pytest.mark.parametrize(
    ("read", "text", "size", "limit"),
    [
        (llmsim.predict, "m,n,k\n", (256 << 20) + 1, "over 256 MiB"),
        (llmsim.predict, "m,n,k" + "".join(f",c{n}" for n in range(4094)), 0, "4,096 columns"),
        (llmsim.predict, '{"a":' * 100_000, 0, "too deep"),
        (_trace.read_trace, "isl\n" * 20_000, 4 * 10**9 + 1, "over 4 GB"),
        (_trace.read_trace, "1" * (4 << 20), 0, "line of over"),
    ],
    ids=["size", "columns", "nesting", "trace size", "trace line"],
)
def test_tables_and_traces(tmp_path, read, text, size, limit):
    with (path := tmp_path / "file").open("w") as file:
        file.write(text)
        file.truncate(size or None)  # The rest is a hole, which takes no disk.
    with pytest.raises(llmsim.InputError, match=limit):
        read(path)


def test_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(_tables, "MOST_ROWS", 2)
    monkeypatch.setattr(_trace, "MOST_REQUESTS", 2)
    (path := tmp_path / "file").write_text("time,isl,osl\n" + "1,1,1\n" * 3)
    with pytest.raises(llmsim.InputError, match="over 2 rows"):
        llmsim.predict(path)
    with pytest.raises(llmsim.InputError, match="over 2 requests"):
        _trace.read_trace(path)


@pytest.mark.parametrize(
    ("ask", "keywords", "limit"),
    [
        (llmsim.frontier, SERVED | {"gpus": 1025}, "from 1 to 1024,"),
        (llmsim.frontier, SERVED | {"threads": 4097}, "from 1 to 4096,"),
        (llmsim.estimate, SERVED | {"tp": 2, "dp": 1 << 20}, "from 1 to 1048576,"),
        (llmsim.estimate, SERVED | {"turns": 0}, "from 1 to 1000000,"),
        (llmsim.estimate, SERVED | {"turns": 2, "turn_isl": 0}, "from 1 to 67108864,"),
        (llmsim.estimate, SERVED | {"images": -1}, "from 0 to 65536,"),
        (llmsim.estimate, SERVED | {"decode_cp": 0}, "from 1 to 1048576,"),
        (llmsim.train, TRAINED | {"gpus": (1 << 20) + 1}, "from 1 to 1048576,"),
        (llmsim.replay, SERVED | {"requests_per_s": 1, "requests": 50_000_001}, "to 50000000,"),
    ],
)
def test_searches(ask, keywords, limit):
    with pytest.raises(llmsim.InputError, match=limit):
        ask(**keywords)


def test_a_plan_stops_at_its_largest_pool():
    with pytest.raises(llmsim.InfeasibleError, match="stops at 524288 GPUs"):
        llmsim.plan(**SERVED | {"isl": "8k"}, requests_per_s=1e9, tp=1, pp=1, mode="aggregated")


def test_a_profile_holds_a_year(tmp_path):
    (path := tmp_path / "load.csv").write_text("requests_per_s\n" + "1\n" * (366 * 24 + 1))
    with pytest.raises(llmsim.InputError, match="from 1 to 8784,"):
        llmsim.plan(**SERVED, profile=path)


def test_a_scenario_is_checked_before_any_mixture_is_searched(tmp_path):
    (path := tmp_path / "huge.yaml").write_text("version: 1\nextends: keynote-h200\ngpus: 2048\n")
    with pytest.raises(llmsim.InputError, match="from 1 to 1024,"):
        llmsim.compare(path, "keynote-gb200")


def test_a_split_of_the_context_that_cannot_be_had_names_its_cause():
    question = {"model": "llama-3.1-8b", "system": "h200-sxm", "isl": "32k", "osl": 100, "gpus": 4}
    with pytest.raises(llmsim.InfeasibleError, match=r"has 8 GPUs .* over the limit of 4"):
        llmsim.frontier(**question, prefill_cp=8)
    # 32 heads and 8 KV heads leave at most four copies.
    with pytest.raises(llmsim.InputError, match="--decode-cp: no --tp gives 8 copies"):
        llmsim.frontier(**question, decode_cp=8)


def test_too_many_owned_gpus_blame_their_own_flag():
    with pytest.raises(llmsim.InputError, match=r"^--have"):
        llmsim.plan("llama-3.1-8b", isl=100, osl=100, requests_per_s=1, have="h200-sxm=1000000000")
