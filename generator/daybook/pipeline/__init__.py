"""Joins the stages for every command: options, the worker pool, the catalog of sessions."""
