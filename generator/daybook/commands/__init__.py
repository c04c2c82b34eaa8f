"""Holds one module for each command. Each takes settled options and returns a result for the command line to print."""
