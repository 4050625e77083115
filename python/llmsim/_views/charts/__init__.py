"""Altair charts, each written once for notebooks, HTML, SVG and PNG."""
