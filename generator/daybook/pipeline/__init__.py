"""This package holds the steps that commands share: cataloguing sessions, selecting them, and making their cards."""
