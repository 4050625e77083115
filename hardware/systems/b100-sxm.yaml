version: 1
extends: b200-sxm
gpu: b100
costs: b100
