"""Readers of users' tables, traces and results."""
