version: 1
extends: keynote-gb200
title: GB200 at FP4, short prompts
isl: 512
osl: 2k
