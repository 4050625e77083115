"""`llmsim train`."""

import llmsim
from llmsim._views.reports.training import training_report
from llmsim._views.training_point import training_row
from llmsim.cli.command import Command
from llmsim.cli.flags import OUTPUT, QUESTION, Flag

_RECIPE = "recipe"
_LAYOUT = "layout (a flag pins its value, and the rest is searched)"
_FAILURES = "failures"
_TRUTH = "true|false"

_FLAGS = {
    "gpus": Flag(QUESTION, "N", "exactly this many: tp x cp x pp x dp"),
    "seq_len": Flag(QUESTION, "TOKENS", "in one sequence; 8k is 8,192"),
    "global_batch": Flag(QUESTION, "N", "sequences in a step"),
    "tokens": Flag(QUESTION, "COUNT", "the budget, as in 300B or 15T, for days and dollars"),
    "task": Flag(_RECIPE, "TASK", "pretrain (default), sft or lora"),
    "lora_rank": Flag(_RECIPE, "N", "of the adapters on attention (default: 16)"),
    "precision": Flag(_RECIPE, "FORMAT", "of the matmuls: bf16 (default), fp8, mxfp8 or nvfp4"),
    "fp8_attention": Flag(_RECIPE, _TRUTH, "attention at FP8 too (default: false)"),
    "framework": Flag(_RECIPE, "ENGINE", "a training engine's name or path (default: megatron)"),
    "as_of": Flag(_RECIPE, "YYYY-MM", "the framework's date (default: the latest)"),
    "flash_attention": Flag(_RECIPE, _TRUTH, "keep the scores out of HBM (default: true)"),
    "sequence_parallel": Flag(_RECIPE, _TRUTH, "tp splits norms and residuals too (default: true)"),
    "routing": Flag(_RECIPE, "ROUTING", "to experts: learned (default), balanced or capped"),
    "mtp": Flag(_RECIPE, _TRUTH, "train multi-token prediction layers, if any (default: true)"),
    "tp": Flag(_LAYOUT, "N", "GPUs that split each layer"),
    "cp": Flag(_LAYOUT, "N", "GPUs that split each sequence"),
    "pp": Flag(_LAYOUT, "N", "pipeline stages"),
    "dp": Flag(_LAYOUT, "N", "copies of the model that split the batch"),
    "ep": Flag(_LAYOUT, "N", "groups of experts; divides tp x cp x dp"),
    "virtual_stages": Flag(_LAYOUT, "N", "chunks of layers on a pipeline rank; 1 is plain 1F1B"),
    "micro_batch": Flag(_LAYOUT, "N", "sequences in one forward pass"),
    "sharding": Flag(_LAYOUT, "KIND", "none, zero1, zero2 or fsdp"),
    "recompute": Flag(_LAYOUT, "KIND", "none, selective or full"),
    "gpu_mtbf": Flag(_FAILURES, "TIME", "mean time between one GPU's failures (default: 50700h)"),
    "checkpoint_time": Flag(_FAILURES, "TIME", "for which a save stops training (default: 40s)"),
    "restart_time": Flag(_FAILURES, "TIME", "from a failure to the next step (default: 10min)"),
    "threads": Flag(OUTPUT, "N", "for the search (default: every core)"),
    "scaling": Flag(OUTPUT, "", "add the best layouts on an eighth to eight times the GPUs"),
    "plot": Flag(OUTPUT, "FILE", "save the chart of scaling as .svg, .png or .html"),
}

COMMAND = Command(
    llmsim.train,
    examples=(
        "llmsim train --model llama-3.1-70b --system h100-sxm --gpus 1024 --seq-len 8k \\\n"
        "    --global-batch 2048 --tokens 15T",
        "llmsim train --model deepseek-r1 --system gb200-nvl72 --gpus 512 --precision mxfp8 \\\n"
        "    --seq-len 4k --global-batch 4096 --tp 1 --cp 1",
        "llmsim train --model llama-3.1-70b --system h200-sxm --gpus 8 --task lora \\\n"
        "    --seq-len 8k --global-batch 32 --tokens 1B --scaling --plot scaling.html",
    ),
    rows=lambda run: (
        training_row(p, run.price_estimated) for p in run.scaling_points or run.points
    ),
    report=training_report,
    flags=_FLAGS,
    shows_progress=True,
)
