"""Models of team strength that learn from results."""
