version: 1
extends: keynote-gb200
title: H200 at FP8
system: h200-sxm
weights: fp8
