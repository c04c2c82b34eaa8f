"""This package manages a site on disk: what it remembers, what to redraw, and how its files are written."""
