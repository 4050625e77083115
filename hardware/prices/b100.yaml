version: 1
list_usd: 308200
usual_discount: false
date: 2026-01
server_gpus: 8
estimate: midway between the prices of H200 and B200
host_power: 710 W
sources:
  usual_discount: None on Blackwell, as for B200
  host_power: Assumed to be B200's
