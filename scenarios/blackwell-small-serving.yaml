version: 1
extends: blackwell-large-serving
title: Serving llama-3.1-8b
model: llama-3.1-8b
min_tok_s_per_user: 50
# Round guesses at what a hosted 8B model sells for.
input_price: 0.1
output_price: 0.2
