"""Writes reports as JSON and CSV."""
