"""Lays a conversation out as turns for the templates."""
