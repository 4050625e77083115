"""A study, and the further searches behind its charts."""
