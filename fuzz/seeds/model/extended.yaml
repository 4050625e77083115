version: 1
extends: deepseek-v3
hidden: 1024
vocab: 32k
