"""Times whole daybook processes. docs/performance.md has the method and the current figures."""
