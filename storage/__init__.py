"""SQLite: history, identity, the ledger and the outbox."""
