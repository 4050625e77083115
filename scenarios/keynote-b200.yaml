version: 1
extends: keynote-h200
title: B200 at FP8
system: b200-sxm
