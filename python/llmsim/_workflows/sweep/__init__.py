"""The `sweep` command: a grid, its cells, their spread over an executor, and their journal."""
