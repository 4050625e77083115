version: 1
usd_per_gpu_hour: 1.86
date: "2026"
source: >-
  SemiAnalysis's estimate for a hyperscaler that owns the GPU
  (github.com/SemiAnalysisAI/InferenceX-app, packages/constants/src/gpu-keys.ts at 0a56e6b)
