"""Draws and writes each kind of page of a site."""
