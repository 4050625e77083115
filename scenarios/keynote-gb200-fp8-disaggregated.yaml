version: 1
extends: keynote-gb200-disaggregated
title: GB200 at FP8, disaggregated
weights: fp8
