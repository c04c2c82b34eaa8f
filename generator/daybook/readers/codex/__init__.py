"""Codex CLI's rollouts and title index."""
