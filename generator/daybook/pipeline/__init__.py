"""What commands share: the catalog of sessions, the selection of a report, the workers."""
