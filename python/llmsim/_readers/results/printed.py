"""The block that vLLM's and SGLang's clients print, alone or in a log with any prefix on a line.

A block is put under the keys of the client's JSON, and is then read as that is.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from llmsim._readers.results import sglang, vllm
from llmsim._readers.results.documents import Record
from llmsim._readers.results.serving import ServingRun

_KEYS = {
    "backend": "backend",
    "traffic request rate": "request_rate",
    "request rate configured (rps)": "request_rate",
    "traffic ramp-up strategy": "ramp_up_strategy",
    "maximum request concurrency": "max_concurrency",
    "max request concurrency": "max_concurrency",
    "successful requests": "completed",
    "failed requests": "failed",
    "total input tokens": "total_input_tokens",
    "total generated tokens": "total_output_tokens",
    "total generated tokens (retokenized)": "total_output_tokens_retokenized",
    "output token throughput (tok/s)": "output_throughput",
    "peak output token throughput (tok/s)": "max_output_tokens_per_s",
    "mean ttft (ms)": "mean_ttft_ms",
    "mean tpot (ms)": "mean_tpot_ms",
    "mean e2el (ms)": "mean_e2el_ms",
    "mean e2e latency (ms)": "mean_e2e_latency_ms",
    "accept length": "accept_length",
    "acceptance length": "spec_decode_acceptance_length",
    "drafts": "spec_decode_num_drafts",
    "draft tokens": "spec_decode_draft_tokens",
}
_REQUIRED = ("total input tokens", "total generated tokens", "output token throughput (tok/s)")
_OF_LOAD = ("request_rate", "max_concurrency", "ramp_up_strategy")
_UNSET = ("none", "None", "not set")
_LABELS = "|".join(map(re.escape, _KEYS))
_FIGURE = re.compile(rf'(?<![\w-])({_LABELS}) ?: ?(not set|[^\s"\\|]+)')
_TITLE = "serving benchmark result"
_EDGE = re.compile(rf"{_TITLE}|={{50}}|namespace\(")
# The client's settings, on its command line or in the Namespace(...) that it prints first.
_NAMES = "model|num.prompts|request.rate|max.concurrency|dataset.name"
_OPTION = re.compile(rf"""(?:^| )--({_NAMES})[= ]['"]?([^\s'"$]+)(?![^\s'"])""")
_ARGUMENT = re.compile(rf"[( ]({_NAMES}|backend)='?([^\s',)]+)")
_OF_SERVER = re.compile(
    r"(?<![\w-])-*((?:tensor|pipeline|data).parallel.size|(?:tp|pp|dp|ep|attn.dp)(?:.size)?"
    r"""|quantization|kv.cache.dtype)['"]?(?:=|: | )['"]?([2-9]|[1-9]\d+|[a-z_]+\d\w*|awq\w*)\b"""
)


def is_own(text: str) -> bool:
    """Whether a part of a log, in lower case, shows a block."""
    return bool(re.search(r"serving\s+benchmark\s+result|total\s+input\s+tokens\s*:", text))


def parse(path: Path, lines: list[str]) -> list[ServingRun]:
    """A run for each block; none if it is no such log."""
    if not is_own(whole := "\n".join(lines).lower()):
        return []
    runs = [_run(block) for block in _blocks(path, lines)]
    if runs and (stated := dict.fromkeys(map("=".join, _OF_SERVER.findall(whole)))):
        runs[0].notes.append(
            f"the server's settings are not read; give what matters as flags: {', '.join(stated)}"
        )
    return runs


def _blocks(path: Path, lines: list[str]) -> Iterator[Record]:
    """What is said above a block's count of requests belongs to it, back to the block before."""
    values: dict[str, str] = {}
    start, above = 0, ""
    for number, written in enumerate(lines, 1):
        line = " ".join(written.split())
        figure = _FIGURE.search(line.lower())
        key = _KEYS[figure[1]] if figure else ""
        settings = (_ARGUMENT if "Namespace(" in line else _OPTION).findall(line)
        opens = figure and figure[1] in ("successful requests", "traffic request rate")
        if "completed" in values and (opens or settings or _EDGE.search(line.lower())):
            yield Record(path, start, values)
            values = {name: value for name, value in values.items() if name == "model"}
        values |= {name.replace("-", "_"): value for name, value in settings}
        if key == "completed":
            start = number
        # A server's own messages may have the same words, as in "attention backend: ...".
        in_place = _TITLE in above if key == "backend" else "completed" in values
        if figure and (in_place or key in ("completed", *_OF_LOAD)):
            values[key] = figure[2]
        above = line.lower() or above
    if "completed" in values:
        yield Record(path, start, values)


def _run(block: Record) -> ServingRun:
    for label in _REQUIRED:
        if not block.has(_KEYS[label]):
            raise block.error(f"the block is cut short, or is not of an LLM: it has no {label!r}")
    values = {key: value for key, value in block.values.items() if value not in _UNSET}
    values["model_id"] = values.get("model")
    # Releases that print a limit, failures or peaks in the block print a finite rate there too.
    if block.values.keys() & {"max_concurrency", "failed", "max_output_tokens_per_s"}:
        values.setdefault("request_rate", "inf")
    record = replace(block, values=values)
    return sglang.parse(record) or vllm.run_of(record)
