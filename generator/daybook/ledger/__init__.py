"""One SQLite file that is both the cache and the archive of facts."""
