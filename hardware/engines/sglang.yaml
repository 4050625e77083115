version: 1
name: sglang
extends: _fitted
serving: {memory_fraction: 0.95, output_reserved: 0.5, source: assumed}
