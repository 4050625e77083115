version: 1
extends: keynote-gb200
title: GB200 at FP4, disaggregated
mode: disaggregated
