"""Results for people to read. Views take records, and never search."""
