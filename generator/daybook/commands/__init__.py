"""One file for each command. They take settled options, and return results that the command line prints."""
