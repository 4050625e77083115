"""Commands that ask the core one question."""
