#!/bin/sh
# From a model's size to a priced frontier, and then one deployment in detail.
set -eu

llmsim model deepseek-r1 --context 9k

llmsim frontier --model deepseek-r1 --system h200-sxm b200-sxm gb200-nvl72 \
  --isl 8k --osl 1k --gpus 72 --max-ttft 5s --plot frontier.html

# What if an H200 had twice its memory bandwidth?
llmsim estimate --model deepseek-r1 --system h200-sxm --isl 8k --osl 1k \
  --tp 8 --concurrency 16 --set gpu.hbm_bandwidth=9.6TB/s
