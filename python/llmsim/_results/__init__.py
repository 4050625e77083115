"""Reads the results of benchmarks and cluster tests, recognised by their content.

Each tool's module parses its format into plain records. `tables` turns those into cases.
"""

import re
from pathlib import Path

from llmsim._results import aiperf, genai_perf, nccl, nvbandwidth, sglang, tables, vllm
from llmsim._results.documents import Record, csv_blocks, is_csv_export, json_records
from llmsim._results.serving import ServingRun
from llmsim._tables import CaseTable

_JSON = re.compile(r"\s*(\[\s*)?\{")
_ASIDE = re.compile(r"^(```|//).*", re.MULTILINE)  # A code fence or a comment, around pasted JSON.
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read_results(path: Path, text: str) -> list[CaseTable] | None:
    """The cases in `text`, or None if it comes from no known tool.

    Raises:
        InputError: The file is a tool's, but is broken or holds nothing that can be predicted.
    """
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if _JSON.match(bare := _ASIDE.sub("", text)):
        runs = _json_runs(json_records(path, bare))
        return tables.serving_tables(path, runs) if runs else None
    if is_csv_export(text):
        blocks = csv_blocks(path, text)
        runs = genai_perf.parse_sweep(blocks) or aiperf.parse_csv(blocks)
        return tables.serving_tables(path, runs) if runs else None

    lines = _COLOUR.sub("", text).split("\n")
    return tables.log_tables(path, nccl.parse(path, lines), nvbandwidth.parse(path, lines))


def _json_runs(records: list[Record]) -> list[ServingRun]:
    # SGLang's client began as a copy of vLLM's, and aiperf as one of genai-perf: the later first.
    runs = [
        sglang.parse(record)
        or vllm.parse(record)
        or aiperf.parse(record)
        or genai_perf.parse(record)
        for record in records
    ]
    known = [run for run in runs if run]
    if known and len(known) < len(runs):
        raise records[runs.index(None)].error("this object is no benchmark result; remove it")
    return known
