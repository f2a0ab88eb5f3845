"""Reading what was known at a given moment."""
