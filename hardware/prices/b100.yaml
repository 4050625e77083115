version: 1
list_usd: 308200
date: 2026-01
server_gpus: 8
estimate: midway between the prices of H200 and B200
host_power: 710 W
sources:
  host_power: Assumed to be B200's
