"""Writes reports as lines for a terminal."""
