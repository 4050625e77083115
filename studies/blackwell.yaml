# The question of SemiAnalysis's "Nvidia Blackwell Perf TCO Analysis", 10 April 2024. That article's
# own answers are not public, so no row has a published figure.
version: 1
title: Blackwell against Hopper, by speed, cost and profit
projection: {engine: roofline}
notes:
  - >-
    Serving counts output tokens, for 4,096 in and 512 out on up to 72 GPUs, with a TTFT of at most
    5 s. A user gets at least 20 tokens/s from the large model and 50 from the small. Weights are FP8
    unless marked, and so is the KV cache.
  - >-
    Training is at FP8, with sequences of 8,192 tokens and no failures: 4,096 sequences a step on
    8,192 GPUs for the large model, and 512 on 64 for the small.
  - >-
    Costs are a hyperscaler's. A million tokens of the large model sell for $10 in and $30 out, as
    GPT-4 Turbo's did in April 2024; those of the small one for an assumed $0.10 and $0.20. No GPU is
    ever idle, and a business's other costs are left out, so the profit is a ceiling.
tables:
  - id: large-serving
    title: Serving gpt-moe-1.8t
    scenario: blackwell-large-serving
    sides: &serving
      - &h100 {id: h100, title: H100, system: h100-sxm}
      - &h200 {id: h200, title: H200, system: h200-sxm}
      - &b100 {id: b100, title: B100, system: b100-sxm}
      - &b200 {id: b200, title: B200, system: b200-sxm}
      - &gb200 {id: gb200, title: GB200, system: gb200-nvl72}
      - {id: b100-fp4, title: B100 at FP4, system: b100-sxm, weights: nvfp4}
      - {id: b200-fp4, title: B200 at FP4, system: b200-sxm, weights: nvfp4}
      - {id: gb200-fp4, title: GB200 at FP4, system: gb200-nvl72, weights: nvfp4}
      - &a100 {id: a100, title: A100, system: a100-sxm}
      - &mi300x {id: mi300x, title: MI300X, system: mi300x}
      - &mi355x {id: mi355x, title: MI355X, system: mi355x}
      - &gaudi2 {id: gaudi2, title: Gaudi 2, system: gaudi2}
      - &tpu {id: tpu-v5e, title: TPU v5e, system: tpu-v5e}
  - id: small-serving
    title: Serving llama-3.1-8b
    scenario: blackwell-small-serving
    sides: *serving
  - id: large-training
    title: Training gpt-moe-1.8t
    scenario: blackwell-large-training
    sides: &training [*h100, *h200, *b100, *b200, *gb200, *a100, *mi300x, *mi355x, *gaudi2, *tpu]
  - id: small-training
    title: Training llama-3.1-8b
    scenario: blackwell-small-training
    sides: *training
