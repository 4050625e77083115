# A projection, as a vendor makes one before a chip exists: a few shares of the datasheet, the same
# for every GPU, and no software overheads. Nothing here is fitted to a measurement, so it has no
# interval. The share of peak FLOPS was chosen to match NVIDIA's 150 tokens/s/GPU for GB200 on its
# 1.8T model. The rest are round guesses.
version: 1
projected: [kernel_efficiency, fixed_costs, exchanges, imbalance, host_time, memory_and_limits]
roofline:
  - flops_share: 0.54
    source: Chosen so that GB200 gives NVIDIA's 150 tokens/s/GPU in the keynote's case
  - bandwidth_share: 0.85
    link_share: 0.8
    collective_latency: 3 us
    exchange_hops: 2
    tier_ramp: 1
    source: A round guess
