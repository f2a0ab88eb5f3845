"""What the ledger shows: one set of figures for the terminal, JSON and pages."""
