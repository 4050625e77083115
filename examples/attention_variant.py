"""What would Qwen3-32B gain if a small scorer picked 2,048 keys for each query to read?"""

from dataclasses import replace

import llmsim
from llmsim import AttentionShape, Matmul

today = llmsim.cost_graph("qwen3-32b", "h200-sxm", isl=30_000, osl=1000, tp=2, concurrency=16)

sparse = today.copy()
for op in today.operators():
    if op.name == "qkv projection":
        keys = sparse.insert_after(op.id, "scorer", Matmul(inputs=5120, outputs=576))
        sparse.insert_after(keys, "scorer", AttentionShape(heads=8, kv_heads=1, widths=64))
    elif isinstance(op.work, AttentionShape):
        sparse.replace(op.id, replace(op.work, top_k=2048))

for result in (today.estimate(), sparse.estimate()):
    cache_gb = result.memory.kv_bytes_per_sequence / 1e9
    print(f"{result.tpot_ms:g} ms a token, {cache_gb:g} GB of KV cache a sequence")
