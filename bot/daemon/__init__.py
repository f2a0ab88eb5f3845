"""The service: what is due and when, and whether all is well."""
