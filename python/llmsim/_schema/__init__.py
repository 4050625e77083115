"""The signatures and records that `./dev generate` renders from the core's tables."""
