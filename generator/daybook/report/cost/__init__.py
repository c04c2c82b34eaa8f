"""Counts a session's tokens and prices them."""
