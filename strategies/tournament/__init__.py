"""Cups and league seasons, simulated."""
