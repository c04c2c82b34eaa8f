"""The default theme: templates, one style sheet and one script."""
