# The inputs of each run are means over its logs in github.com/mlcommons/training_results_v4.1, v5.0
# and v5.1 (Apache-2.0). `case_ids` names the rows of a training table that measure the run.
version: 1
title: Blackwell against Hopper in MLPerf Training
notes:
  - >-
    Only step time is simulated: for Llama by a fit that never saw these runs, though it saw the
    same benchmarks on other numbers of GPUs. Samples to converge, global batch, evaluation time and
    MLPerf's scaling factor are inputs from the logs: a score is (steps x step time + evaluation) x
    scaling factor.
  - >-
    The other five workloads run on 8 GPUs, with any timed evaluation inside their steps. Each has
    a kernel speed and a fixed time that were fitted to Hopper alone, its H100 run included.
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
  stable-diffusion-h100:
    scenario: mlperf-stable-diffusion-h100
    case_ids: [mlperf-v4.1-nvidia-h100-stable-diffusion-v2-8g]
    samples: 2240000
    eval_time: 0 s
    scaling_factor: 1
  stable-diffusion-gb200:
    scenario: mlperf-stable-diffusion-gb200
    case_ids: [mlperf-v5.0-nvidia-gb200-stable-diffusion-v2-8g]
    samples: 1792000
    eval_time: 0 s
    scaling_factor: 1
  rgat-h100:
    scenario: mlperf-rgat-h100
    case_ids: [mlperf-v4.1-nvidia-h100-rgat-8g]
    samples: 81597314
    eval_time: 0 s
    scaling_factor: 1
  rgat-gb200:
    scenario: mlperf-rgat-gb200
    case_ids: [mlperf-v5.0-nvidia-gb200-rgat-8g]
    samples: 91649157
    eval_time: 0 s
    scaling_factor: 1
  bert-h100:
    scenario: mlperf-bert-h100
    case_ids: [mlperf-v4.1-nvidia-h100-bert-8g]
    samples: 2549468
    eval_time: 0 s
    scaling_factor: 1
  bert-gb200:
    scenario: mlperf-bert-gb200
    case_ids: [mlperf-v5.0-nvidia-gb200-bert-8g]
    samples: 2437019
    eval_time: 0 s
    scaling_factor: 1.00284
  dlrm-h100:
    scenario: mlperf-dlrm-h100
    case_ids: [mlperf-v4.1-nvidia-h100-dlrm-dcnv2-8g]
    samples: 3172186606
    eval_time: 0 s
    scaling_factor: 1.00689
  dlrm-gb200:
    scenario: mlperf-dlrm-gb200
    case_ids: [mlperf-v5.0-nvidia-gb200-dlrm-dcnv2-8g]
    samples: 3119752855
    eval_time: 0 s
    scaling_factor: 1.02381
  retinanet-h100:
    scenario: mlperf-retinanet-h100
    case_ids: [mlperf-v4.1-nvidia-h100-retinanet-8g]
    samples: 4681204
    eval_time: 0 s
    scaling_factor: 1
  retinanet-gb200:
    scenario: mlperf-retinanet-gb200
    case_ids: [mlperf-v5.0-nvidia-gb200-retinanet-8g]
    samples: 4681204
    eval_time: 0 s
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
  - {id: stable-diffusion-gb200-vs-h100, title: "Stable Diffusion, GB200 over H100", published: 2.64, measure: speedup, split: true, of: stable-diffusion-gb200, over: stable-diffusion-h100}
  - {id: rgat-gb200-vs-h100, title: "R-GAT, GB200 over H100", published: 2.25, measure: speedup, split: true, of: rgat-gb200, over: rgat-h100,
     cause: "Eight H100s keep the node features on the host, which counts as memory capacity.
       The sweep of sampled nodes holds the fitted constants; fitted again, the ratio moves more."}
  - {id: bert-gb200-vs-h100, title: "BERT, GB200 over H100", published: 1.60, measure: speedup, split: true, of: bert-gb200, over: bert-h100}
  - {id: dlrm-gb200-vs-h100, title: "DLRM, GB200 over H100", published: 1.73, measure: speedup, split: true, of: dlrm-gb200, over: dlrm-h100}
  - {id: retinanet-gb200-vs-h100, title: "RetinaNet, GB200 over H100", published: 1.60, measure: speedup, split: true, of: retinanet-gb200, over: retinanet-h100,
     cause: "The measured GB200 run is slower than B200's despite a faster GPU, so something else limits it."}
