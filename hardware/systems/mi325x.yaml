version: 1
extends: mi300x
gpu: mi325x
costs: mi325x
