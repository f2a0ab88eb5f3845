"""Telling the owner: wording alerts, and getting them out of the outbox."""
