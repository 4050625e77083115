version: 1
extends: deepseek-v3
source: config.json of deepseek-ai/DeepSeek-V3.1
