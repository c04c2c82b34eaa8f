"""The default theme: templates, style sheets and scripts."""
