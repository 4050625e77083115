# Any other engine. Its fitted constants come from AMD's ATOM and Intel's SynapseAI.
version: 1
extends: _fitted
serving:
  - memory_fraction: 0.95
    source: assumed
