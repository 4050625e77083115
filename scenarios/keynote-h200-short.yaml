version: 1
extends: keynote-h200
title: H200 at FP8, short prompts
isl: 512
osl: 2k
