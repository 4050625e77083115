version: 1
extends: a100-sxm
gpu: a100-40gb
