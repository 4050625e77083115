version: 1
extends: keynote-h200
title: H200 at FP8, pinned to TP64
tp: 64
ep: 1
