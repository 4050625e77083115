"""The `cluster` commands, which `llmsim.cluster` exports."""
