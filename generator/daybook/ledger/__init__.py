"""The ledger is one SQLite file that is both the cache and the archive of the facts read from logs."""
