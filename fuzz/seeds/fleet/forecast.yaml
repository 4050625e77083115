version: 1
months: 2
systems: h100
set: {costs.usd_per_gpu_hour: 2, costs.cost_of_capital: 9%}
services:
  a: {scenario: keynote-h200, system: h100, forecast: [10, 0], demand_error: 10%}
  b: {model: qwen3-8b, isl: 2k, osl: 300, requests_per_s: 5, ignore_key: x}
