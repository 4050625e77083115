"""The help of the flags that commands share. Their values are read and checked by the core."""

from typing import NamedTuple


class Flag(NamedTuple):
    """How `--help` shows a keyword, and how the command line gives it."""

    group: str
    metavar: str
    """Empty for a switch, which takes no value."""
    help: str
    several: bool = False
    """Takes one or more values, and may be repeated."""
    positional: bool = False
    also_named: bool = False
    """A positional of several values that may be given as a flag too."""


QUESTION = "question"
PRECISION = "precision (default: the checkpoint's)"
ENGINE = "engine and speculation"
LAYOUT = "layout (the decode pool's, when disaggregated)"
PREFILL = "prefill pool"
MONEY = "money"
CASES = "cases"
CELLS = "values for cells that are empty or absent"
OUTPUT = "output"

_FORMATS = "bf16, fp16, fp8, fp8-block, mxfp8, int8, fp6, nvfp4, mxfp4, int4, int4-g32"

SET_SIDES = Flag(QUESTION, "PATH=VALUE", "change a field of every side; scenario.KEY is a keyword")

SHARED_FLAGS = {
    "scenario": Flag(QUESTION, "SCENARIO", "a name from below or a path, for the flags left out"),
    "save_scenario": Flag(OUTPUT, "FILE", "save the question as a YAML scenario"),
    "model": Flag(QUESTION, "MODEL", "a catalogue name, a YAML file, a config.json or a Hub id"),
    "system": Flag(QUESTION, "SYSTEM", "a catalogue name or a path"),
    "isl": Flag(QUESTION, "TOKENS", "mean input length; 8k is 8,192"),
    "osl": Flag(QUESTION, "TOKENS", "mean output length"),
    "trace": Flag(QUESTION, "FILE", "or a trace as in replay, whose means are the workload"),
    "time_unit": Flag(QUESTION, "UNIT", "of a trace's times, if it does not show: s, ms, us or ns"),
    "hash_block_size": Flag(QUESTION, "TOKENS", "for each of its hash_ids (default: inferred)"),
    "prefix_hit_rate": Flag(QUESTION, "SHARE", "of input tokens already cached (default: 0)"),
    "gpus": Flag(QUESTION, "N", "the most that a deployment may use (default: 72)"),
    "max_ttft": Flag(QUESTION, "TIME", "limit on mean TTFT, as in 5s, or none (default: 30s)"),
    "min_tok_s_per_user": Flag(QUESTION, "RATE", "limit on interactivity"),
    "set": Flag(QUESTION, "PATH=VALUE", "change a field, as in gpu.hbm_bandwidth=9.6TB/s"),
    "ignore_key": Flag(
        QUESTION, "KEY", "pass over a config's key that is not understood", several=True
    ),
    "weights": Flag(PRECISION, "FORMAT", f"of the matrices that are usually quantised: {_FORMATS}"),
    "dense_weights": Flag(PRECISION, "FORMAT", "of attention, dense MLPs and shared experts"),
    "expert_weights": Flag(PRECISION, "FORMAT", "of routed experts"),
    "kv_cache": Flag(PRECISION, "FORMAT", "of the KV cache"),
    "math": Flag(PRECISION, "TYPE", "the narrowest arithmetic: bf16, int8, fp8, fp6, fp4"),
    "engine": Flag(ENGINE, "ENGINE", "a catalogue name or a path (default: the system's)"),
    "as_of": Flag(ENGINE, "YYYY-MM", "the engine's date (default: the latest)"),
    "draft_tokens": Flag(ENGINE, "N", "tokens drafted for each step (default: 0)"),
    "acceptance_rate": Flag(ENGINE, "SHARE", "the chance that a drafted token is kept"),
    "accepted_tokens": Flag(ENGINE, "MEAN", "or else the tokens that a step emits"),
    "draft_model": Flag(ENGINE, "MODEL", "a separate drafter (default: one more layer, MTP)"),
    "owner": Flag(
        MONEY, "OWNER", "whose costs: a name from below or a path (default: hyperscaler)"
    ),
    "input_price": Flag(MONEY, "USD", "an API's price for a million input tokens"),
    "output_price": Flag(MONEY, "USD", "for a million output tokens"),
    "cached_price": Flag(
        MONEY, "USD", "for a million cached input tokens (default: --input-price)"
    ),
    "concurrency": Flag(LAYOUT, "N", "users over the whole deployment"),
    "tp": Flag(LAYOUT, "N", "GPUs that split attention and dense layers"),
    "pp": Flag(LAYOUT, "N", "pipeline stages"),
    "ep": Flag(LAYOUT, "N", "groups of experts; divides tp x attention-dp"),
    "attention_dp": Flag(LAYOUT, "N", "copies of attention that share one set of experts"),
    "dp": Flag(LAYOUT, "N", "workers, each of tp x attention-dp x pp GPUs"),
    "redundant_experts": Flag(LAYOUT, "N", "spare copies of popular experts (default: 0)"),
    "overlap": Flag(LAYOUT, "true|false", "hide expert traffic behind a second micro-batch"),
    "prefill_chunk": Flag(LAYOUT, "TOKENS", "the most prompt tokens that a rank takes in a step"),
    "prefill_system": Flag(PREFILL, "SYSTEM", "its system (default: the decode pool's)"),
    "prefill_tp": Flag(PREFILL, "N", "as --tp"),
    "prefill_pp": Flag(PREFILL, "N", "as --pp"),
    "prefill_ep": Flag(PREFILL, "N", "as --ep"),
    "prefill_attention_dp": Flag(PREFILL, "N", "as --attention-dp"),
    "prefill_dp": Flag(PREFILL, "N", "as --dp"),
    "prefill_redundant_experts": Flag(PREFILL, "N", "as --redundant-experts"),
    "prefill_overlap": Flag(PREFILL, "true|false", "as --overlap"),
    "plot": Flag(OUTPUT, "FILE", "save the chart as .svg, .png or .html"),
}

# Of the commands that search the serving layouts of several systems.
SEARCH_FLAGS = {
    "system": Flag(QUESTION, "SYSTEM", "catalogue names or paths", several=True),
    "mode": Flag(QUESTION, "MODE", "aggregated, disaggregated or both (default)"),
    "threads": Flag(OUTPUT, "N", "for the search (default: every core)"),
}

# Of the commands that take tables of cases.
CASE_FLAGS = {
    "files": Flag(
        CASES, "FILE", "tables, or results of benchmark tools", several=True, positional=True
    ),
    **{
        key: SHARED_FLAGS[key]._replace(group=CELLS)
        for key in ("model", "system", "weights", "kv_cache", "tp", "pp", "ep", "attention_dp")
    },
    "dp": Flag(CELLS, "N", "copies of the model; a serving table's `workers`"),
    "engine": Flag(CASES, "ENGINE", "a catalogue name or a path, in place of each row's"),
    "as_of": Flag(CASES, "YYYY-MM", "the engine's date, in place of each row's"),
    "set": SHARED_FLAGS["set"]._replace(group=CASES),
    "ignore_key": SHARED_FLAGS["ignore_key"]._replace(group=CASES),
    "threads": Flag(OUTPUT, "N", "for the work (default: every core)"),
}
