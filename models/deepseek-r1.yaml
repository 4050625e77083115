version: 1
extends: deepseek-v3
source: config.json of huggingface.co/deepseek-ai/DeepSeek-R1
