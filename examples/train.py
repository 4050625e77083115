"""How long, and at what cost, do 2,048 GPUs take to train Llama 3.1 70B on 15T tokens?"""

import llmsim

job = {"gpus": 2048, "precision": "fp8", "seq_len": "8k", "global_batch": 2048, "tokens": "15T"}
for system in ("h100-sxm", "gb200-nvl72"):
    run = llmsim.train("llama-3.1-70b", system, **job)
    best, failures = run.best, run.failures
    print(
        f"{system}: TP{best.tp} CP{best.cp} PP{best.pp} DP{best.dp} at {best.mfu:.0%} MFU takes "
        f"{best.days:.1f} days, or {failures.days:.1f} days and ${failures.usd:,.0f} with failures"
    )

# The same batch on fewer and on more GB200s, each count with its own best layout.
print(run.scaling()[["gpus", "tp", "cp", "pp", "dp", "mfu", "days", "usd"]])
run.plot("scaling.svg")
