"""The `report` command, and what its page holds."""
