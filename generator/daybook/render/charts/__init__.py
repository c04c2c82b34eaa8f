"""Computes the geometry of charts. The templates draw them."""
