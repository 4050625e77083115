# A company with a few servers in ordinary colocation, under a vendor's support contract.
version: 1
extends: neocloud
cost_of_capital: 10%
pue: 1.4
electricity_usd_per_kwh: 0.12
maintenance: 12%
sources:
  discount: Assumed
  cost_of_capital: Assumed
  pue: Ordinary colocation; SemiAnalysis, "GPU Cloud Economics Explained", 2023-12
  electricity_usd_per_kwh: US commercial rate; Lenovo Press, "On-Premise vs Cloud", 2026-01
  maintenance: Lenovo Press, "On-Premise vs Cloud", 2026-01
