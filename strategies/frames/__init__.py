"""DataFrames, checked and turned into the tables that models read."""
