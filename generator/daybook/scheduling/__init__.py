"""Sets up the daily build, with a module for each platform's scheduler."""
