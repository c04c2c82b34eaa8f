"""Frozen, typed facts, reports and events. Imports nothing else of daybook."""

VERSION = "0.2.0"
