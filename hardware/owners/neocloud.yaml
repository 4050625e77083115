# A GPU cloud that pays list prices with dear debt, and rents its space.
version: 1
extends: hyperscaler
discount: 0%
cost_of_capital: 13%
pue: 1.25
colocation_usd_per_kw_month: 196
sources:
  discount: SemiAnalysis, "AI Neocloud Playbook and Anatomy", 2024-10, has servers near list price
  cost_of_capital: SemiAnalysis, "GPU Cloud Economics Explained", 2023-12
  pue: New colocation for GPUs; the same article
  colocation_usd_per_kw_month: Asking price in the largest US markets; CBRE, second half of 2025
