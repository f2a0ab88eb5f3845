"""Outcome classifiers and their stack."""
