"""Reads the sessions in the databases of OpenCode 1.x and 2.x."""
