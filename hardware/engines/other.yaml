version: 1
name: other
extends: _fitted
serving: {memory_fraction: 0.95, source: assumed}
