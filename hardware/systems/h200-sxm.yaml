version: 1
extends: h100-sxm
gpu: h200
costs: h200
