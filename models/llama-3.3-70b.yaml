version: 1
extends: llama-3.1-70b
source: config.json of unsloth/Llama-3.3-70B-Instruct
