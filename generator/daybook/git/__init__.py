"""Asks git what came of the sessions' work. Nothing here is imported unless a run asks for git."""
