version: 1
extends: llama-3.1-8b
source: The shape of Llama 3.1 8B, with the context that its config.json calls the original
max_context: 8192
