"""Reads Codex CLI's logs, which it calls rollouts, and its title index."""
