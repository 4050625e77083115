# MosaicML's Composer and LLM Foundry, on PyTorch's FSDP.
version: 1
extends: _fitted
purpose: training
