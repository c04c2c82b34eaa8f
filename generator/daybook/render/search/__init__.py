"""Decides what can be searched for, and how a query matches it."""
