# The published figures are NVIDIA's (GTC 2024) and SemiAnalysis's ("Nvidia Blackwell Perf TCO
# Analysis", 10 April 2024).
version: 1
title: NVIDIA's 30x for GB200 over Hopper, taken apart
notes:
  - >-
    Each side is the most output tokens a second for a GPU that gpt-moe-1.8t reaches on up to 64 GPUs,
    with 32k tokens in and 1k out, a TTFT of at most 5 s and at least 20 tokens a second for a user.
  - >-
    The published ratios are projections, made before GB200 shipped; NVIDIA's own run from 30 to 44.
    Ours use the constants that were fitted to measured runs of other models. Nobody has measured
    this one, and its shape is assumed.
  - >-
    With prompts read in chunks between output tokens, as NVIDIA describes, measured kernels and
    exchanges leave GB200 far below NVIDIA's 150 tokens/s/GPU. A separate prefill pool closes most of
    that gap: see the rows that disaggregate.
  - >-
    With short prompts, H200 is held back by the measured latency of exchanges between nodes, which
    120 layers pay twice each. So its ratio rises instead of falling.
rows:
  - {id: keynote, title: GB200 at FP4 over H200 at FP8 and TP64, published: 30, of: keynote-gb200, over: keynote-h200-tp64}
  - {id: same-precision, title: GB200 at FP8 too, published: 18, of: keynote-gb200-fp8, over: keynote-h200-tp64}
  - {id: best-layout, title: H200 chooses its layout too, of: keynote-gb200, over: keynote-h200}
  - {id: short-prompts, title: "512 in and 2k out, both free", published_under: 8, of: keynote-gb200-short, over: keynote-h200-short}
  - {id: h100-baseline, title: Over H100 at TP64, published: 30, of: keynote-gb200, over: keynote-h100-tp64}
  - {id: b200, title: B200 at FP8 over H200 at TP64, published: 3, of: keynote-b200, over: keynote-h200-tp64}
  - {id: h200-fp4, title: "Over H200 with FP4 weights, both free", of: keynote-gb200, over: keynote-h200-fp4}
  - {id: disaggregated, title: Both sides disaggregate, of: keynote-gb200-disaggregated, over: keynote-h200-disaggregated}
  - {id: keynote-disaggregated, title: "The keynote, if GB200 disaggregates", of: keynote-gb200-disaggregated, over: keynote-h200-tp64}
  - {id: same-precision-disaggregated, title: The same at FP8, of: keynote-gb200-fp8-disaggregated, over: keynote-h200-tp64}
  - {id: per-dollar, title: The keynote per dollar, per: dollar, of: keynote-gb200, over: keynote-h200-tp64}
  - {id: best-layout-per-dollar, title: "Both free, per dollar", per: dollar, of: keynote-gb200, over: keynote-h200}
