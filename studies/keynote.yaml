# The published figures are NVIDIA's (GTC 2024) and SemiAnalysis's ("Nvidia Blackwell Perf TCO
# Analysis", 10 April 2024). docs/studies.md lists the sources.
version: 1
title: NVIDIA's 30x for GB200 over Hopper, taken apart
projection:
  engine: roofline
  sweep:
    flops_share: [0.45, 0.7]
    bandwidth_share: [0.7, 1]
    link_share: [0.6, 1]
    collective_latency: [0 us, 10 us]
    exchange_hops: [0, 10]
    tier_ramp: [0, 2]
notes:
  - >-
    A serving side is the most output tokens a second for a GPU that gpt-moe-1.8t reaches on up to 64
    GPUs, with 32k tokens in and 1k out, a TTFT of at most 5 s and at least 20 tokens a second for a
    user. Nobody has measured this model, and its shape is assumed.
  - >-
    The published ratios are projections too, made before GB200 shipped; NVIDIA's own run from 30 to
    44. Ours has one constant that was chosen, to match NVIDIA's 150 tokens/s/GPU for GB200.
ladder: [keynote, same-precision, best-layout, short-prompts]
rows:
  - id: keynote
    title: GB200 at FP4 over H200 at FP8 and TP64
    published: 30
    of: keynote-gb200
    over: keynote-h200-tp64
    cause: H200 is held to TP64, so twice a layer it waits for an all-reduce across eight nodes.
  - id: same-precision
    title: GB200 at FP8 too
    published: 18
    of: keynote-gb200-fp8
    over: keynote-h200-tp64
    cause: Only GB200 was given FP4, which doubles its peak FLOPS and halves its weights.
  - id: best-layout
    title: H200 chooses its layout
    of: keynote-gb200
    over: keynote-h200
    cause: Left free, H200 keeps tensor parallelism inside a node, and spans nodes in cheaper ways.
  - id: short-prompts
    title: 512 in and 2k out, both layouts free
    published_under: 8
    of: keynote-gb200-short
    over: keynote-h200-short
    cause: >-
      Without long prompts to read in 5 s, H200 can run large batches too. With measured software
      those miss the speed asked for, so that ratio is a cliff; see short-prompts-slower.
  - id: short-prompts-slower
    title: 512 in and 2k out, at 10 tokens/s/user
    of: {extends: keynote-gb200-short, title: "GB200, short prompts at 10 tokens/s/user", min_tok_s_per_user: 10}
    over: {extends: keynote-h200-short, title: "H200, short prompts at 10 tokens/s/user", min_tok_s_per_user: 10}
  - id: h200-domain
    title: H200 at TP64, in one domain of 72 GPUs
    of: keynote-gb200
    over:
      extends: keynote-h200-tp64
      title: H200 at TP64, in a domain of 72
      set: {system.scale_up.domain: 72}
  - id: h100-baseline
    title: Over H100 at TP64
    published: 30
    of: keynote-gb200
    over: keynote-h100-tp64
    cause: NVIDIA says 30x of both H100 and H200. Its own 150 and 3.4 tokens/s/GPU for H100 give 44x.
  - id: per-dollar
    title: The keynote per dollar
    published: 25
    per: dollar
    of: keynote-gb200
    over: keynote-h200-tp64
    cause: >-
      NVIDIA's 25x of 30x takes a GB200 to cost 1.2 times a Hopper; at our prices it is about 1.5.
  - id: per-megawatt
    title: The keynote per megawatt
    published: 25
    per: megawatt
    of: keynote-gb200
    over: keynote-h200-tp64
    cause: >-
      NVIDIA's 25x of 30x takes a GB200 to draw 1.2 times a Hopper; with servers and cooling, ours is about 1.4.
  - id: b200
    title: B200 at FP8 over H200 at TP64
    published: 3
    of: keynote-b200
    over: keynote-h200-tp64
    cause: >-
      NVIDIA does not give B200's layout. Its 3x lies between ours at TP64, in the next row, and ours when free.
  - id: b200-tp64
    title: B200 at FP8 and TP64 too
    of: {extends: keynote-h200-tp64, title: "B200 at FP8, pinned to TP64", system: b200-sxm}
    over: keynote-h200-tp64
  - id: b200-fp4
    title: B200 at FP4 over H100 at TP64
    published: 15
    of: {extends: keynote-b200, title: B200 at FP4, weights: nvfp4}
    over: keynote-h100-tp64
    cause: >-
      NVIDIA's 58 tokens/s/GPU for B200 is far below our best layout's, so its layout was likely held back too.
  - id: gb200-training
    title: GB200 over H100 in training
    published: 4
    of: {extends: keynote-training, title: GB200 in training, system: gb200-nvl72}
    over: keynote-training
    cause: >-
      Peak FLOPS alone give 2.5x. For 4x, H100 must lose far more to its network than its best layout does here.
  - id: b200-training
    title: B200 over H100 in training
    published: 3
    of: {extends: keynote-training, title: B200 in training, system: b200-sxm}
    over: keynote-training
    cause: >-
      Peak FLOPS alone give 2.3x, and B200 has the same domain of 8 GPUs, so nothing here explains the rest.
  - id: past-tp8
    title: H200 at TP16 over TP8, a drop of 23%
    published: 0.77
    of: {extends: keynote-h200-tp64, title: H200 at TP16 and 6.5 tokens/s/user, tp: 16, attention_dp: 1, min_tok_s_per_user: 6.5}
    over: {extends: keynote-h200-tp64, title: H200 at TP8 and 6.3 tokens/s/user, tp: 8, attention_dp: 1, min_tok_s_per_user: 6.3}
    cause: >-
      The drop hangs on the latency and the overlap of an all-reduce across two nodes, which are assumed.
  - id: nvidia-layout
    title: NVIDIA's best layout over ours, on GB200
    published: 1
    of: {extends: keynote-gb200, title: GB200 at TP2 EP16 PP2, tp: 2, attention_dp: 16, ep: 16, pp: 2}
    over: keynote-gb200
    cause: >-
      Its experts span 32 GPUs in lockstep. That costs a projection little, and measured exchanges and imbalance much.
  - {id: best-layout-per-dollar, title: "Both layouts free, per dollar", per: dollar, of: keynote-gb200, over: keynote-h200}
  - {id: h200-fp4, title: "Over H200 with FP4 weights, both free", of: keynote-gb200, over: keynote-h200-fp4}
  - {id: disaggregated, title: Both sides disaggregate, of: keynote-gb200-disaggregated, over: keynote-h200-disaggregated}
  - {id: keynote-disaggregated, title: "The keynote, if GB200 disaggregates", of: keynote-gb200-disaggregated, over: keynote-h200-tp64}
  - {id: same-precision-disaggregated, title: The same at FP8, of: keynote-gb200-fp8-disaggregated, over: keynote-h200-tp64}
