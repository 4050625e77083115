"""The parts of `cluster run`."""
