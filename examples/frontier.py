"""Which system serves DeepSeek-R1 best at 50 tokens/s for each user, and what limits it?"""

import llmsim

systems = ["h200-sxm", "gb200-nvl72"]
front = llmsim.frontier("deepseek-r1", systems, isl="8k", osl="1k", gpus=72, max_ttft="5s")

table = front.to_pandas()
interactive = table[table.tok_s_per_user >= 50]
print(interactive.groupby("system").usd_per_m_output_tokens.min())

# `estimate` takes any point of the frontier apart.
best = front.best(min_tok_s_per_user=50)
detail = llmsim.estimate(best)
print(f"{best.system}: {best.output_tok_s_per_gpu:,.0f} tokens/s/GPU on {best.gpus} GPUs")
print(detail.bottleneck)

front.plot("frontier.svg")
