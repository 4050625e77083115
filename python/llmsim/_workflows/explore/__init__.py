"""A local page on which answers follow sliders."""
