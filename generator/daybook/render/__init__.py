"""Turns gated reports into HTML, Markdown and JSON."""
