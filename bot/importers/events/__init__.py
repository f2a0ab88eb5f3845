"""Duels and shots from event files, for the interaction weights."""
