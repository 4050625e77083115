version: 1
extends: keynote-gb200
title: GB200 at FP8
weights: fp8
