# Megatron-LM, and NeMo and Megatron Bridge on top of it. Its fitted constants are the rows of
# _fitted.yaml that name it.
version: 1
extends: _fitted
purpose: training
