version: 1
extends: minimax-m2
source: config.json of MiniMaxAI/MiniMax-M2.5
