# The inputs of each run are means over its logs in github.com/mlcommons/training_results_v4.1, v5.0
# and v5.1 (Apache-2.0). `case_ids` names the rows of a training table that measure the run.
version: 1
title: Blackwell against Hopper in MLPerf Training
notes:
  - >-
    Only step time is simulated, by a fit that never saw these runs, though it saw the same
    benchmarks on other numbers of GPUs. Samples to converge, evaluation time and MLPerf's scaling
    factor are inputs from the logs: a score is (steps x step time + evaluation) x scaling factor.
  - >-
    The 20.8 minutes are sometimes credited to GB200. They were measured on 8,192 H100s; the fastest
    GB200 entry of that round took 27.3 minutes, on 2,496 GPUs.
  - >-
    NVFP4 needed about a fifth more samples than FP8, which the scaling factor of the FP8 runs hides.
    Those runs are also half a year of software apart.
  - >-
    The TFLOP/s are for one GPU, by NVIDIA's count of 21,508 TFLOP a sample, which takes attention
    as not causal and the vocabulary as 128,256. `llmsim train` counts about 4% less.
  - >-
    NVIDIA says "almost 2x" per dollar and names no prices. The scenarios take retail rentals of
    $2.00 an hour for H100 and $4.00 for GB200 (SemiAnalysis, 2026). A speed-up of 3.2 is 2 per
    dollar only if a GB200 rents for 1.6 times an H100.
  - MLPerf is a trademark of MLCommons, which has not verified these figures.
runs:
  h100:
    scenario: mlperf-405b-h100
    case_ids: [mlperf-v5.0-nvidia-h100-llama-3.1-405b-fp8-512g]
    samples: 276480
    eval_time: 594.7 s
    scaling_factor: 1.16667
  h100-8192:
    scenario: mlperf-405b-h100-8192
    case_ids: [mlperf-v5.0-nvidia-h100-llama-3.1-405b-fp8-8192g]
    samples: 322560
    eval_time: 74.6 s
    scaling_factor: 1.05952
  gb200:
    scenario: mlperf-405b-gb200
    case_ids:
      - mlperf-v5.0-nvidia-gb200-llama-3.1-405b-fp8-512g
      - mlperf-v5.0-coreweave-gb200-llama-3.1-405b-fp8-512g
    samples: 279552
    eval_time: 271.9 s
    scaling_factor: 1.15385
    tflop_per_sample: 21508
  gb200-nvfp4:
    scenario: mlperf-405b-gb200-nvfp4
    case_ids: [mlperf-v5.1-nvidia-gb200-llama-3.1-405b-nvfp4-512g]
    samples: 331776
    eval_time: 120.4 s
    scaling_factor: 1
  gb300-nvfp4:
    scenario: mlperf-405b-gb300-nvfp4
    case_ids: [mlperf-v5.1-nvidia-gb300-llama-3.1-405b-nvfp4-512g]
    samples: 331776
    eval_time: 88.6 s
    scaling_factor: 1
  lora-h100:
    scenario: mlperf-lora-h100
    case_ids: [mlperf-v4.1-nvidia-h100-llama-2-70b-lora-fp8-8g]
    samples: 3216
    eval_time: 193.6 s
    scaling_factor: 1
  lora-gb200:
    scenario: mlperf-lora-gb200
    case_ids: [mlperf-v5.0-nvidia-gb200-llama-2-70b-lora-fp8-8g]
    samples: 3216
    eval_time: 73.2 s
    scaling_factor: 1
rows:
  - {id: gb200-fp8-vs-h100, title: "GB200 over H100, both at FP8", published: 2.2, measure: speedup, of: gb200, over: h100}
  - {id: gb200-nvfp4-vs-h100, title: GB200 at NVFP4 over H100 at FP8, published: 3.2, measure: speedup, of: gb200-nvfp4, over: h100}
  - {id: nvfp4-vs-fp8, title: NVFP4 over FP8 on GB200, published: 1.4, measure: speedup, of: gb200-nvfp4, over: gb200}
  - {id: gb300-vs-gb200, title: GB300 at NVFP4 over GB200 at FP8, published: 1.9, measure: speedup, of: gb300-nvfp4, over: gb200}
  - {id: gb300-vs-h100, title: GB300 at NVFP4 over H100 at FP8, published: 4.2, measure: speedup, of: gb300-nvfp4, over: h100}
  - {id: lora-gb200-vs-h100, title: "Llama 2 70B LoRA, GB200 over H100", published: 2.5, measure: speedup, of: lora-gb200, over: lora-h100}
  - {id: h100-8192-minutes, title: "Time to train on 8,192 H100s", published: 20.8, measure: minutes, of: h100-8192}
  - {id: gb200-tflops, title: Rate of one GB200 at FP8, published: 1960, measure: tflops, of: gb200}
  - {id: gb200-per-dollar, title: "GB200 at NVFP4 over H100, per dollar", published: 2, measure: speedup_per_dollar, of: gb200-nvfp4, over: h100}
