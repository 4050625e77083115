"""Each result as blocks of text and tables."""
