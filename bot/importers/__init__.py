"""Files in, observations out: one module for each format, told apart by content."""
