"""How much to bet, and when not to."""
