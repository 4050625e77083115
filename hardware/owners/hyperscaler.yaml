# A company that buys at a discount, borrows cheaply and builds its own data centres.
version: 1
discount: 24%
life: 5 y
residual_value: 0%
cost_of_capital: 6.5%
payments_per_year: 12
load: 76%
pue: 1.1
electricity_usd_per_kwh: 0.0826
grid_g_per_kwh: 369
facility_usd_per_w: 11.6
land_usd_per_w: 0.17
facility_life: 14 y
maintenance: 0.8%
staff_usd_per_kw_year: 94
utilisation: 100%
sources:
  discount: >-
    An H100 server at $190,000 (SemiAnalysis, "H100 vs GB200 NVL72 Training Benchmarks", 2025-08)
    against Lenovo's $250,142
  life: Epoch AI, epoch.ai/data-insights/ai-datacenter-cost-breakdown, 2026-05
  residual_value: Assumed
  cost_of_capital: The rate that reproduces Epoch AI's yearly costs at three lives, 2026-05
  load: Heavy workloads on 8 H100s (arXiv 2506.14551, 2025); decoding may draw much less
  pue: Epoch AI, github.com/epoch-research/training-cost-trends, 2025
  electricity_usd_per_kwh: US industrial mean, 2025 (github.com/epoch-research/training-cost-trends)
  grid_g_per_kwh: US mean, 2023 (github.com/mlco2/codecarbon)
  facility_usd_per_w: Building and utility works; Epoch AI, 2026-05
  land_usd_per_w: Epoch AI, 2026-05
  facility_life: Epoch AI, 2026-05
  maintenance: Epoch AI's running costs other than energy, 0.8% of capital, 2026-05
  staff_usd_per_kw_year: The same 0.8%, on the facility
  utilisation: Assumed, as in published costs of a GPU-hour
