"""Defines the ledger's tables by the migrations that build them. Never edit a released migration: add another."""

APPLICATION_ID = int.from_bytes(b"DAYB")

MIGRATIONS = [
    """
    CREATE TABLE sources (id INTEGER PRIMARY KEY, home BLOB NOT NULL UNIQUE);
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        source INTEGER NOT NULL, path BLOB NOT NULL,
        kind TEXT NOT NULL, name TEXT NOT NULL, owner TEXT NOT NULL, agent TEXT NOT NULL, run TEXT NOT NULL,
        size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL,
        name_key INTEGER NOT NULL, session TEXT NOT NULL, digest TEXT NOT NULL, reader INTEGER NOT NULL,
        warning TEXT NOT NULL, gone INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX files_present ON files (source) WHERE NOT gone;
    CREATE INDEX files_flawed ON files (source) WHERE warning != '';
    CREATE INDEX files_by_name ON files (name_key);
    CREATE INDEX files_by_owner ON files (owner, kind);
    CREATE INDEX files_by_session ON files (session);
    CREATE TABLE facts (file INTEGER PRIMARY KEY, payload BLOB NOT NULL);
    CREATE TABLE sessions (id TEXT NOT NULL, source INTEGER NOT NULL, PRIMARY KEY (id, source)) WITHOUT ROWID;
    CREATE TABLE ids (key INTEGER PRIMARY KEY, file INTEGER NOT NULL);
    CREATE TABLE clusters (file INTEGER PRIMARY KEY, cluster INTEGER NOT NULL);
    CREATE INDEX clusters_by_cluster ON clusters (cluster);
    CREATE TABLE forgotten (key INTEGER PRIMARY KEY);
    CREATE TABLE claims (file INTEGER NOT NULL, scope TEXT NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (file, scope));
    CREATE TABLE outlines (
        session TEXT NOT NULL, scope TEXT NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (session, scope)
    )
    """,
    """
    ALTER TABLE sessions ADD COLUMN parent_session_id TEXT;
    ALTER TABLE sessions ADD COLUMN parent_message_uuid TEXT;
    ALTER TABLE sessions ADD COLUMN is_fork INTEGER NOT NULL DEFAULT 0
    """,
    """
    ALTER TABLE sources ADD COLUMN reader TEXT NOT NULL DEFAULT 'claude-code';
    ALTER TABLE sources ADD COLUMN reader_version INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE sources ADD COLUMN usual_name TEXT;
    ALTER TABLE sources ADD COLUMN user_home BLOB NOT NULL DEFAULT x'';
    ALTER TABLE files ADD COLUMN ctime_ns INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE files ADD COLUMN cut INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE files ADD COLUMN unreported INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX files_unreported ON files (source) WHERE unreported;
    CREATE TABLE dropped (key INTEGER PRIMARY KEY);
    CREATE TABLE scopes (id TEXT PRIMARY KEY, code TEXT NOT NULL, last_use INTEGER NOT NULL)
    """,
    """
    CREATE TABLE cards (
        id INTEGER PRIMARY KEY, session TEXT NOT NULL, date TEXT NOT NULL, zone TEXT NOT NULL, sources TEXT NOT NULL,
        payload BLOB NOT NULL, UNIQUE (session, date, zone, sources)
    );
    CREATE INDEX cards_by_scope ON cards (zone, sources);
    CREATE TABLE card_records (key INTEGER NOT NULL, card INTEGER NOT NULL, PRIMARY KEY (key, card)) WITHOUT ROWID;
    CREATE INDEX card_records_by_card ON card_records (card)
    """,
    """
    CREATE TABLE shared_files (
        label TEXT NOT NULL, digest TEXT NOT NULL, path BLOB NOT NULL,
        since TEXT NOT NULL, until TEXT NOT NULL, made INTEGER NOT NULL, PRIMARY KEY (label, digest, path)
    )
    """,
    """
    CREATE TABLE briefs (
        session TEXT NOT NULL, scope TEXT NOT NULL, digest TEXT NOT NULL, slices BLOB NOT NULL, texts BLOB NOT NULL,
        PRIMARY KEY (session, scope)
    )
    """,
    """
    ALTER TABLE shared_files ADD COLUMN zone TEXT NOT NULL DEFAULT ''
    """,
    """
    CREATE TABLE findings (session TEXT PRIMARY KEY, payload BLOB NOT NULL)
    """,
    """
    CREATE TABLE checkouts (folder TEXT PRIMARY KEY, project TEXT NOT NULL, remote TEXT NOT NULL);
    CREATE TABLE patches (sha TEXT PRIMARY KEY, payload BLOB NOT NULL);
    CREATE TABLE last_look (id INTEGER PRIMARY KEY, payload BLOB NOT NULL);
    CREATE TABLE traces (
        session TEXT NOT NULL, scope TEXT NOT NULL, payload BLOB NOT NULL, PRIMARY KEY (session, scope)
    )
    """,
    """
    ALTER TABLE files ADD COLUMN revision TEXT NOT NULL DEFAULT ''
    """,
]
VERSION = len(MIGRATIONS)
