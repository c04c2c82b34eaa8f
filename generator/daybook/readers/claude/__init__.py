"""Reads what Claude Code writes to disk. No other package knows one of its field names."""
