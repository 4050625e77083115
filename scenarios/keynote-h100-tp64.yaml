version: 1
extends: keynote-h200-tp64
title: H100 at FP8, pinned to TP64
system: h100-sxm
