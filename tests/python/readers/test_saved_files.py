"""Every reader gives one result for a file, however people and their programs save it."""

import csv
import io
import json
import re

import pytest
from result_samples import ALL_REDUCE, EXPORT, HEADER, MATRIX, VLLM, devices, rows

import llmsim
from llmsim import _core
from llmsim._readers.cases import read_cases
from llmsim._readers.profile import read_profile
from llmsim._readers.trace import read_trace
from llmsim.cli import main

ASKED = {"model": "llama-3.1-8b", "system": "h100-sxm", "isl": 128, "osl": 16, "concurrency": 4}


def point(**changes):
    return llmsim.estimate(**ASKED | changes)


def figures(keyword):
    def read(path):
        found = point(**{keyword: path})
        return [value for value in vars(found).values() if isinstance(value, float)]

    return read


def cells(path):
    (table,) = read_cases([path], {"model": "", "system": ""})
    return [row | {"case_id": "", "": ""} for row in rows(table)], table.hints


def requests(path):
    trace = read_trace(path)
    return list(trace.arrival_s), list(trace.input_tokens), list(trace.output_tokens)


def runs(path):
    return _core.run("stated", {}, [], run_files=[str(path)])["result"]["runs"]


def best_rate(path):
    return llmsim.frontier(scenario=path).points[0].output_tok_s_per_gpu


CONFIG = {"model_type": "llama", "hidden_size": 256, "intermediate_size": 512, "vocab_size": 1000}
CONFIG |= {"num_attention_heads": 4, "num_hidden_layers": 2}
V1 = "version: 1\n"
DOCUMENTS = {
    "system.yaml": (V1 + "extends: h200-sxm\ngpu:\n  hbm_bandwidth: 2 TB/s\n", figures("system")),
    "model.yaml": (V1 + "extends: qwen3-4b\nhidden: 1024\n", figures("model")),
    "engine.yaml": (V1 + "extends: vllm\nserving:\n  max_batch: 2\n", figures("engine")),
    "owner.yaml": (V1 + "extends: neocloud\nlife: 2 y\n", figures("owner")),
    "scenario.yaml": (
        V1 + "model: qwen3-4b\nsystem: h100\nisl: 64\nosl: 8\ngpus: 1\n"
        "set:\n  gpu.hbm_bandwidth: 2 TB/s\n",
        best_rate,
    ),
    "runs.yaml": (V1 + "runs:\n  - fp8_tflops: 1400.5\n", runs),
    "config.json": (json.dumps(CONFIG, indent=2), figures("model")),
    "vllm.json": (json.dumps(VLLM, indent=2), cells),
    "trace.jsonl": ('{"timestamp": 1500, "input_length": 2048, "output_length": 9}\n', requests),
}
TABLES = {
    "cases.csv": ("case_id,system,m,n,k,measured_us\na,h100,16,4096,512,1200.5\n", cells),
    "profile.csv": ("hour,requests_per_s\n0,1200.5\n1,30.25\n", read_profile),
    "trace.csv": ("arrival_s,input_tokens,output_tokens\n0.5,2048,9\n1200.25,10,1\n", requests),
    "aiperf.csv": (EXPORT.replace('"1,100.00"', "1100.00"), cells),
    "sweep.csv": (
        "Config Name,Concurrency,ISL,Output Token Throughput (tokens/sec),"
        "Request Throughput (requests/sec)\nqwen3-8b_run_config_1,4,2048,1200.5,5.25\n",
        cells,
    ),
}
LOGS = {
    "nccl.txt": (devices("aaaa") + HEADER + ALL_REDUCE, cells),
    "nvbandwidth.txt": (MATRIX, cells),
}
SAMPLES = DOCUMENTS | TABLES | LOGS


def grouped(text, separator):
    return re.sub(r"(?<=[,;\n])(\d)(\d{3}[.,]?\d*?)(?=[;\n])", rf"\1{separator}\2", text)


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def headers(text, change):
    return re.sub(r"(?m)^[A-Za-z_ ,/()]+$", lambda header: change(header[0]), text)


ANY_FILE = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "empty lines": lambda text: f"\n\n{text}\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}
ANY_DOCUMENT = {"keys": lambda text: re.sub(r'[\w.]+"?:', lambda key: key[0].upper(), text)}
ANY_TABLE = {
    "semicolons": semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "title": lambda text: f"Results, March\n\n{text}",
    "empty rows": lambda text: text.replace("\n", "\n,,\n"),
    "padded rows": lambda text: text.replace("\n", ",,\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "columns": lambda text: headers(text, lambda line: line.upper().replace("_", " ")),
    "thousands with points": lambda text: grouped(semicolons(text), "."),
    "thousands with spaces": lambda text: grouped(semicolons(text), "\xa0"),
    "thousands with commas": lambda text: grouped(text.replace(",", ";"), ","),
}
WAYS = ANY_FILE | ANY_DOCUMENT | ANY_TABLE


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("name", "way"),
    [
        (name, way)
        for names, ways in ((SAMPLES, ANY_FILE), (DOCUMENTS, ANY_DOCUMENT), (TABLES, ANY_TABLE))
        for name in names
        for way in ways
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, name, way):
    text, read = SAMPLES[name]
    path = tmp_path / name
    path.write_text(text)
    expected = read(path)
    saved = WAYS[way](text)
    assert saved != text
    path.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    assert read(path) == expected


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("hidden: 1,024", "has a comma"),
        ("warnings: [1,200, 1,500]", ":3: a comma in this list may be part of a number"),
        ("warnings: [900, 1,200.5]", "may be part of a number"),
        ("warnings: [2,5,\n  3,75]", "may be part of a number"),
        ("warnings: [5,000,000]", "may be part of a number"),
        ("hidden: 512\nHidden: 1024", "Hidden: is given twice"),
    ],
)
def test_an_ambiguous_document_is_refused_with_the_cause(tmp_path, lines, cause):
    (path := tmp_path / "model.yaml").write_text(f"{V1}extends: qwen3-4b\n{lines}\n")
    with pytest.raises(llmsim.InputError, match=cause):
        point(model=path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_commas_that_cannot_be_in_a_number_part_a_list(tmp_path, encoding):
    def notes(text):
        (path := tmp_path / "model.yaml").write_text(text, encoding=encoding)
        with pytest.warns(UserWarning, match=r"\d") as said:
            point(model=path)
        return len(said)

    start = f"# é\n{V1}extends: qwen3-4b\nwarnings: "
    assert [notes(start + items) for items in ("[100,200]", "[1,2,4, 8]", "[1.5,2, 3]")] == [
        2,
        4,
        3,
    ]
    assert notes('{"version": 1, "extends": "qwen3-4b", "warnings": [1,200, 3]}') == 3
    (tmp_path / "model.yaml").write_text(start + "[1,200, 3]", encoding=encoding)
    with pytest.raises(llmsim.InputError, match="may be part of a number"):
        point(model=tmp_path / "model.yaml")


def test_an_images_size_may_be_pasted():
    sizes = ("640x480", "640 \u00d7 480", "640")
    plain, pasted, square = (point(model="qwen3.5-27b", images=1, image_size=s) for s in sizes)
    assert plain.ttft_ms == pasted.ttft_ms < square.ttft_ms


@pytest.mark.parametrize("first", ["My model\n\nversion: 1", "version:1"])
def test_a_first_line_that_is_no_key_is_named(tmp_path, first):
    (path := tmp_path / "model.yaml").write_text(f"{first}\nextends: qwen3-4b\n")
    with pytest.raises(llmsim.InputError, match="start a title with #, and put a space after"):
        point(model=path)


@pytest.mark.parametrize(
    ("keyword", "written", "meant"),
    [
        ("system", "H100", "h100-sxm"),
        ("system", "NVIDIA HGX H100 SXM5", "h100-sxm"),
        ("system", "GB200 NVL72", "gb200-nvl72"),
        ("system", "AMD Instinct MI300X", "mi300x"),
        ("model", "Llama-3.1-70B", "llama-3.1-70b"),
        ("model", "DeepSeek R1", "deepseek-r1"),
        ("weights", "FP4", "nvfp4"),
        ("engine", "vLLM", "vllm"),
        ("engine", "TensorRT-LLM", "trtllm"),
    ],
)
def test_common_names_work_as_keywords_and_in_tables(tmp_path, keyword, written, meant):
    large = {"system": "b200-sxm", "tp": 8}
    expected = point(**large | {keyword: meant})
    assert point(**large | {keyword: written}).tpot_ms == expected.tpot_ms
    cases = [ASKED | large | {keyword: name} for name in (written, meant)]
    lines = [cases[0], *(map(str, row.values()) for row in cases)]
    (path := tmp_path / "cases.csv").write_text("\n".join(map(",".join, lines)))
    first, second = llmsim.predict(path).to_pandas()["predicted_tpot_ms"]
    assert first == second > 0


SERVED = "--model qwen3-4b --system system.yaml --isl 64 --osl 8"


@pytest.mark.parametrize(
    "line",
    [
        f"estimate {SERVED} --concurrency 1",
        f"frontier {SERVED} --gpus 1",
        f"plan {SERVED} --requests-per-s 1",
        "hardware --system system.yaml",
        "predict cases.csv",
        "validate cases.csv",
    ],
)
def test_exported_csv_never_starts_a_formula(tmp_path, monkeypatch, capsys, named_system, line):
    monkeypatch.chdir(tmp_path)
    named_system("=1+1")
    (tmp_path / "cases.csv").write_text(
        "case_id,system,m,n,k,dtype,measured_us\n=1+1,system.yaml,1,64,64,bf16,5"
    )
    assert main([*line.split(), "--format", "csv"]) == 0
    written = [cell for row in csv.reader(io.StringIO(capsys.readouterr().out)) for cell in row]
    assert any(cell.startswith("'=1+1") for cell in written)
    assert not any(cell.startswith("=") for cell in written)
