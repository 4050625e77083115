"""Rows of InferenceX, once InferenceMAX, as its utils/process_result.py writes them.

Times are seconds. The rows that its site serves hold the same figures under `metrics`.
"""

import math
import re
from dataclasses import replace

from llmsim._readers.results.documents import Record, UnusableError
from llmsim._readers.results.names import engine_of, four_bit_format
from llmsim._readers.results.serving import ServingRun

_MEAN_OF_NOMINAL = 0.9  # Its client draws each length evenly from 80% to 100% of the nominal one.
_SAME_LENGTH = 0.03
_RELEASE = re.compile(r":v?(\d+\.\d+\.\d+(rc\d+)?)")  # In the tag of a container image.


def parse(record: Record) -> ServingRun | None:
    """The run in one object, or None if it is another tool's."""
    row = replace(record, values={**record.child("metrics").values, **record.values})
    if not ("conc" in row.values and row.values.keys() & {"tput_per_gpu", "output_tput_per_gpu"}):
        return None
    statistic = "mean" if row.has("mean_tpot") or not row.has("median_tpot") else "median"
    ttft_s, tpot_s = row.optional(f"{statistic}_ttft"), row.optional(f"{statistic}_tpot")
    hardware = row.text("decode_hw") or row.text("hw") or row.text("hardware")
    run = ServingRun(
        line=row.line,
        isl=0,
        osl=0,
        output_tok_s=0,
        ttft_ms=ttft_s and 1000 * ttft_s,
        tpot_ms=tpot_s and 1000 * tpot_s,
        statistic=statistic,
        concurrency=round(row.number("conc")),
        model=row.text("model"),
        gpu=re.sub(r"[:_]", " ", hardware),
    )
    _set_software(run, row)
    try:
        if (kind := row.text("benchmark_type")) not in ("", "single_turn"):
            raise UnusableError(f"its benchmark_type is {kind}; only single_turn is predicted")
        _set_speculation(run, row)
        _set_figures(run, row, *_set_layout(run, row))
    except UnusableError as reason:
        run.unusable = str(reason)
    return run


def _set_software(run: ServingRun, row: Record) -> None:
    framework = row.text("framework").lower()
    run.engine = engine_of(framework or row.text("hw"))
    if framework and not run.engine:
        run.engine = "other"
        run.notes.append(f"the framework {framework} is predicted as the engine `other`")
    # The tag of a Dynamo image is Dynamo's release, not the engine's.
    image = row.text("image")
    if "dynamo" not in framework + image and (tag := _RELEASE.search(image)):
        run.engine_version = tag[1]
    if row.text("precision").lower() == "fp4":
        run.deployment["weights"] = four_bit_format(run.model, run.gpu)
    else:
        run.set_format("weights", row, "precision")
    run.notes.append(
        "InferenceX omits the KV cache's format, and its quantised runs mostly use FP8; "
        "add --kv-cache fp8 if these did"
    )


def _set_speculation(run: ServingRun, row: Record) -> None:
    method = row.text("spec_decoding") or row.text("spec_method")
    if method.lower() in ("", "none") and not row.flag("mtp"):
        return
    if not (drafts := row.count("draft_tokens")):
        raise UnusableError(
            f"its speculative decoding ({method or 'mtp'}) drafts an unstated number of tokens; "
            'add "draft_tokens": N to the row'
        )
    run.set_speculation(drafts, row.optional("accepted_tokens"))


def _set_layout(run: ServingRun, row: Record) -> tuple[int, int]:
    """Returns the GPUs that decode, and all the GPUs."""
    prefill_gpus, decode_gpus = row.count("num_prefill_gpu"), row.count("num_decode_gpu")
    if row.text("prefill_hw") != row.text("decode_hw"):
        raise UnusableError("prefill_hw and decode_hw differ, and a case has one system")
    # The first rows have no `disagg`, and only Dynamo's had two pools.
    two_pools = row.flag("disagg") if row.has("disagg") else "dynamo" in row.text("framework")
    if two_pools and not row.has("prefill_tp"):
        raise UnusableError("it is disaggregated, and has no prefill_tp or decode_tp")
    if two_pools and row.count("decode_tp"):
        decode, decoding = _pool(row, "decode_", decode_gpus)
        prefill, reading = _pool(row, "prefill_", prefill_gpus)
        run.deployment |= decode | {f"prefill_{key}": value for key, value in prefill.items()}
        return decoding, decoding + reading
    if row.has("tp") or not row.has("prefill_tp"):
        layout, gpus = _pool(row, "", None)
    else:  # A run over several nodes lists its one pool as prefill, or the same one twice.
        layout, gpus = _pool(row, "prefill_", None if decode_gpus else prefill_gpus)
    run.deployment |= layout
    return gpus, gpus


def _pool(row: Record, role: str, gpus: int | None) -> tuple[dict[str, str], int]:
    """A pool's layout and GPUs. `tp` counts the ranks of attention's copies too."""
    for key in (f"{role}dcp_size", f"{role}pcp_size"):
        if (row.count(key) or 1) > 1:
            raise UnusableError(f"context parallelism ({key}) is not predicted")
    ranks = max(1, round(row.number(f"{role}tp")))
    pp, ep, workers = (row.count(role + key) or 1 for key in ("pp", "ep", "num_workers"))
    copies_attention = row.flag(f"{role}dp_attention")
    if gpus and copies_attention:  # Some such rows say tp 1, whatever a worker's size.
        ranks = max(1, gpus // (workers * pp))
    if gpus and gpus != ranks * pp * workers:
        raise UnusableError(
            f"num_{role}gpu is {gpus}, but its workers, tp and pp make {ranks * pp * workers}"
        )
    tp, attention_dp = (1, ranks) if copies_attention else (ranks, 1)
    layout = {"tp": tp, "pp": pp, "ep": ep, "attention_dp": attention_dp, "dp": workers}
    return {key: str(value) for key, value in layout.items()}, ranks * pp * workers


def _set_figures(run: ServingRun, row: Record, decoding_gpus: int, gpus: int) -> None:
    """Output is given for each GPU that decodes, and the total for each GPU of both pools."""
    total = (row.optional("tput_per_gpu") or 0) * gpus
    output = (row.optional("output_tput_per_gpu") or 0) * decoding_gpus
    timed_osl = _timed_osl(row)
    if row.has("isl") and row.has("osl"):
        isl, osl = row.number("isl"), row.number("osl")
        exact = math.isclose(timed_osl, osl, rel_tol=_SAME_LENGTH)
        share = 1 if exact else _MEAN_OF_NOMINAL
        run.isl, run.osl = share * isl, share * osl
        if not exact:
            run.notes.append(f"isl and osl are nominal; the means are taken as {share:.0%} of them")
    elif timed_osl and total > output > 0:
        run.isl, run.osl = timed_osl * (total - output) / output, timed_osl
        run.notes.append("the lengths are omitted, and follow from the latencies and throughputs")
    else:
        raise UnusableError('its lengths are omitted; add the nominal "isl" and "osl" to the row')
    run.output_tok_s = output or total * run.osl / max(run.isl + run.osl, 1)


def _timed_osl(row: Record) -> float:
    """The mean output length that the latencies imply, or 0."""
    whole, ttft, tpot = (row.optional(f"mean_{key}") for key in ("e2el", "ttft", "tpot"))
    return 1 + (whole - ttft) / tpot if whole and ttft and tpot and whole > ttft else 0
