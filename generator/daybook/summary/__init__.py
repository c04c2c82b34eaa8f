"""Adds cards up, after the privacy gate, into days, weeks, months, projects and totals."""
