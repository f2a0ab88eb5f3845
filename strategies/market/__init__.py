"""Models that learn from prices."""
