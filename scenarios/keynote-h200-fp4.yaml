version: 1
extends: keynote-h200
title: H200 with FP4 weights
weights: nvfp4
