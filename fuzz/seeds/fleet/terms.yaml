version: 1
months: 14
systems: [b200-sxm]
owner: neocloud
have: {h200-sxm: [64, {gpus: 8, age_months: 40, retire_early: true}]}
power_cap: [2 MW, 3 MW]
capital_per_year: 5M
lead_months: 3
yearly_price_fall: 20%
reserved_discount: 30%
periods: 3
supply:
  b200: {available: 2, reserved_months: 6, max_rented_gpus: 64, set: {costs.life: 4 y}}
services:
  chat: {model: qwen3-8b, isl: 2000, osl: 300, profile: [1, 5, 9, 2], monthly_growth: 4%}
training:
  tune: {model: qwen3-8b, seq_len: 4k, global_batch: 64, tokens: 1B, start: 2, deadline: 5}
