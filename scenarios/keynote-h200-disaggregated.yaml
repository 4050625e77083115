version: 1
extends: keynote-h200
title: H200 at FP8, disaggregated
mode: disaggregated
