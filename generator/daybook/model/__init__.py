"""Defines the frozen, typed facts, reports and events. It imports nothing else of daybook."""

VERSION = "0.3.0"
